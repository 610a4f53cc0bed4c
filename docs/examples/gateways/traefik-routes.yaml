# Traefik in front of a back end on port 9000, asking the agent on port 7490 about each request.
http:
  routers:
    shop:
      rule: PathPrefix(`/`)
      middlewares: [identity, headgate]
      service: shop

  middlewares:
    # For --forward-auth-headers tenant=X-Tenant-Id. Put your authentication here: it must overwrite the client's header.
    identity:
      headers:
        customRequestHeaders:
          X-Tenant-Id: shop

    headgate:
      forwardAuth:
        address: http://127.0.0.1:7490/v1/forward-auth
        trustForwardHeader: false
        # The agent gets these and Traefik's own X-Forwarded- headers, and none of the client's.
        authRequestHeaders: [X-Tenant-Id]
        authResponseHeaders: [Headgate-Decision-Id]
        maxResponseBodySize: 4096

  services:
    shop:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:9000
