/* Doubly linked lists of embedded links. */
#include "sluice/base.h"

void list_append(struct list *list, struct link *link)
{
    if (link->list == list)
        return;
    list_remove(link);
    *link = (struct link){.previous = list->last, .list = list};
    *(list->last == NULL ? &list->first : &list->last->next) = link;
    list->last = link;
    list->count++;
}

void list_remove(struct link *link)
{
    struct list *list = link->list;
    if (list == NULL)
        return;
    *(link->previous == NULL ? &list->first : &link->previous->next) = link->next;
    *(link->next == NULL ? &list->last : &link->next->previous) = link->previous;
    list->count--;
    *link = (struct link){0};
}

struct link *list_pop(struct list *list)
{
    struct link *link = list->first;
    if (link != NULL)
        list_remove(link);
    return link;
}
