# A long-lived authority signs the serving certificate, so renewing that leaves caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: sluice-self-signed
  namespace: sluice-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: sluice-authority
  namespace: sluice-system
spec:
  isCA: true
  commonName: sluice-authority
  duration: 87600h
  secretName: sluice-authority
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: sluice-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: sluice-authority
  namespace: sluice-system
spec:
  ca: {secretName: sluice-authority}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: sluice-serving-cert
  namespace: sluice-system
spec:
  dnsNames: [sluice-webhook-service.sluice-system.svc, sluice-metrics-service.sluice-system.svc]
  secretName: sluice-serving-cert
  privateKey: {algorithm: ECDSA}
  issuerRef: {name: sluice-authority}
