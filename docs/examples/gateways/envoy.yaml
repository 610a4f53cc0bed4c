# Envoy on port 8080, in front of a back end on 9000. It asks the agent whose --grpc is 127.0.0.1:7495.
static_resources:
  listeners:
    - name: front
      address:
        socket_address: {address: 127.0.0.1, port_value: 8080}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: front
                # Without these, a client could choose its own address, or a spelling of a path that no limit covers.
                use_remote_address: true
                normalize_path: true
                merge_slashes: true
                path_with_escaped_slashes_action: REJECT_REQUEST
                route_config:
                  virtual_hosts:
                    - name: api
                      domains: ["*"]
                      routes:
                        - match: {prefix: /search}
                          route:
                            cluster: back_end
                            rate_limits:
                              - actions:
                                  - remote_address: {}
                              - actions:
                                  - generic_key: {descriptor_value: search}
                                  - request_headers: {header_name: x-api-key, descriptor_key: api_key}
                        - match: {prefix: /}
                          route:
                            cluster: back_end
                            rate_limits:
                              - actions:
                                  - remote_address: {}
                http_filters:
                  - name: envoy.filters.http.ratelimit
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ratelimit.v3.RateLimit
                      domain: edge
                      # Leaves room for a policy's max_wait of 500 ms. Envoy's default is 20 ms.
                      timeout: 0.75s
                      # By default Envoy admits every request while it cannot reach the agent.
                      failure_mode_deny: true
                      enable_x_ratelimit_headers: DRAFT_VERSION_03
                      rate_limit_service:
                        transport_api_version: V3
                        grpc_service:
                          envoy_grpc: {cluster_name: headgate}
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: headgate
      connect_timeout: 1s
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options: {}
      health_checks:
        - {timeout: 1s, interval: 2s, unhealthy_threshold: 2, healthy_threshold: 1, grpc_health_check: {}}
      load_assignment:
        cluster_name: headgate
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 7495}
    - name: back_end
      connect_timeout: 1s
      load_assignment:
        cluster_name: back_end
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9000}
