# One tenant stays under its limit while its traffic moves from us to eu, then goes far over it in ap.
duration: 3m
traffic:
  - region: us
    rate: {0s: 400/s, 1m: 25/s}
    attributes: {tenant: acme}
  - region: eu
    rate: {0s: 25/s, 1m: 400/s, 2m: 25/s}
    attributes: {tenant: acme}
  - region: ap
    rate: {0s: 25/s, 2m: 1450/s}
    attributes: {tenant: acme}
