apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: passes.sluice.dev
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: sluice.dev
  scope: Namespaced
  names:
    kind: Pass
    listKind: PassList
    plural: passes
    singular: pass
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: User, type: string, jsonPath: .spec.username}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: >-
          A Pass tells the manager who calls it through the API server's proxy. kubectl sluice makes
          one for each call, named by the SHA-256 of a secret, and the manager deletes it when it is
          shown that secret.
        type: object
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: Its creator, exactly as `kubectl auth whoami` gives them.
            type: object
            required: [username]
            x-kubernetes-validations:
            - {rule: self == oldSelf, message: a Pass cannot be changed}
            properties:
              username: {description: The user's name., type: string}
              uid: {description: The user's UID., type: string}
              groups:
                description: The user's groups.
                type: array
                x-kubernetes-list-type: atomic
                items: {type: string}
              extra:
                description: What else the authenticator says of the user.
                type: object
                additionalProperties:
                  type: array
                  x-kubernetes-list-type: atomic
                  items: {type: string}
