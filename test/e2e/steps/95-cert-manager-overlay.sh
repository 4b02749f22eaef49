# shellcheck shell=bash disable=SC2154
# The cert-manager overlay serves the certificate in the Secret that its Certificate names. The test
# pulls no images, so openssl and a patch do cert-manager's part.
"$root/hack/uninstall.sh" --purge >/dev/null
manifests overlays/cert-manager | awk -v RS='---\n' -v ORS='---\n' '!/^apiVersion: cert-manager/' |
  kubectl apply --server-side -f - >/dev/null

serving() { tac "$root/config/components/cert-manager/certificate.yaml" | sed -n "s/^  $1: //p;T;q"; }
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=e2e \
  -addext "subjectAltName=$(serving dnsNames | sed 's/\[/DNS:/; s/, /,DNS:/g; s/]//')" \
  -keyout "$scratch/tls.key" -out "$scratch/tls.crt" 2>/dev/null
manager create secret tls "$(serving secretName)" --cert "$scratch/tls.crt" --key "$scratch/tls.key" >/dev/null
for phase in mutating validating; do
  kubectl patch "${phase}webhookconfiguration" "sluice-$phase-webhook-configuration" --patch "webhooks: [
    {name: job.sluice.dev, clientConfig: {caBundle: $(base64 -w0 "$scratch/tls.crt")}}]" >/dev/null
done
manager_ready
is '' manager get secret sluice-webhook-server-cert --output 'jsonpath={.data}'
shown "the webhooks answer with the mounted certificate, and the manager makes none of its own"
