# The policy that the example scenarios are written for.
policies:
  - id: paid-api
    scope: tenant
    sustained_rate: 500/s
    burst_capacity: 6000
