# Envoy on port 8080, in front of a back end on 9000. It asks /v1/forward-auth of the agent at headgate-agent:7490.
# Envoy sends the client's Host, which an agent on loopback refuses, so the agent runs on a private network:
#   headgate agent --region eu --http headgate-agent:7490 --trust-http-network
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
                use_remote_address: true
                route_config:
                  virtual_hosts:
                    - name: api
                      domains: ["*"]
                      routes:
                        - match: {prefix: /}
                          route: {cluster: back_end}
                http_filters:
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      status_on_error: {code: ServiceUnavailable}
                      http_service:
                        server_uri: {uri: "http://headgate-agent:7490", cluster: headgate, timeout: 1s}
                        # Envoy adds the client's path, which this turns into a parameter that the agent ignores.
                        path_prefix: /v1/forward-auth?original=
                        authorization_request:
                          # Each takes the place of a client's header of that name.
                          headers_to_add:
                            - {key: x-forwarded-uri, value: "%REQ(:PATH)%"}
                            - {key: x-forwarded-method, value: "%REQ(:METHOD)%"}
                            - {key: x-forwarded-host, value: "%REQ(:AUTHORITY)%"}
                            - {key: x-forwarded-for, value: "%REQ(X-FORWARDED-FOR)%"}
                        authorization_response:
                          allowed_upstream_headers:
                            patterns:
                              - exact: headgate-decision-id
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: headgate
      type: STRICT_DNS
      connect_timeout: 1s
      load_assignment:
        cluster_name: headgate
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: headgate-agent, port_value: 7490}
    - name: back_end
      connect_timeout: 1s
      load_assignment:
        cluster_name: back_end
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9000}
