# A config of Envoy's rate limit service, for the descriptors that envoy.yaml sends.
#   ./headgate policy import-envoy docs/examples/gateways/envoy-ratelimit.yaml
domain: edge
descriptors:
  - key: remote_address
    rate_limit: {unit: minute, requests_per_unit: 60}
  - key: generic_key
    value: search
    descriptors:
      - key: api_key
        rate_limit: {unit: day, requests_per_unit: 1000}
