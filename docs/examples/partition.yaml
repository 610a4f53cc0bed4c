# The busiest region is cut off for 30 seconds, which is longer than its leases last.
duration: 2m
traffic:
  - {region: us, rate: 150/s, attributes: {tenant: acme}}
  - {region: eu, rate: 250/s, attributes: {tenant: acme}}
  - {region: ap, rate: 50/s, attributes: {tenant: acme}}
faults:
  - partition:eu@40s+30s
