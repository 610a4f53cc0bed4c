policies:
  - id: per-address
    scope: ip
    match: {route: /api/*}
    sustained_rate: 2/minute
    burst_capacity: 2
    max_wait: 5s
