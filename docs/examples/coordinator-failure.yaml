# An ordinary election, and later 20 seconds with no quorum. One tenant is large, and 500 are small.
duration: 2m
traffic:
  - {region: us, rate: 300/s, attributes: {tenant: acme}}
  - {region: eu, rate: 100/s, attributes: {tenant: acme}}
  - {rate: 200/s, keys: {tenant: 500}}
faults:
  - kill-leader@30s
  - kill-leader@70s+20s
