openapi: 3.1.0
info:
  title: Headgate
  version: "1"
  description: >-
    The decision API of an agent's --http port, and the admin API of a coordinator's. Any coordinator serves the admin
    API. Errors are application/problem+json. A query or body field that an operation does not list is refused with 400.
servers:
  - {url: "http://127.0.0.1:7480", description: A coordinator}
security:
  - token: []
  - certificate: []
  - {}
tags:
  - {name: agent, description: Served by agents.}
  - {name: admin, description: Served by coordinators.}
  - {name: both, description: Served by both.}

paths:
  /v1/decisions:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    post:
      operationId: decide
      tags: [agent]
      summary: Decide one request, and charge every policy that applies or none.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/DecisionRequest"}}
      responses:
        "200":
          description: Admitted.
          content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
        "403":
          description: Blocked; or, as a problem, the caller may not ask.
          content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}, application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        "429":
          description: Limited.
          headers:
            Retry-After: {schema: {type: integer}, description: In seconds.}
          content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/decisions/batch:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    post:
      operationId: decideBatch
      tags: [agent]
      summary: Decide many requests, each by itself.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [requests]
              properties:
                requests: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/DecisionRequest"}}
      responses:
        "200":
          description: The decisions, in the order of the requests, whether admitted or not.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [decisions]
                properties:
                  decisions: {type: array, items: {$ref: "#/components/schemas/Decision"}}
        default: {$ref: "#/components/responses/Problem"}
  /json:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    post:
      operationId: shouldRateLimit
      tags: [agent]
      summary: Envoy's ShouldRateLimit, as proto3 JSON. See envoy.md.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [domain, descriptors]
              properties:
                domain: {type: string}
                descriptors: {type: array, minItems: 1, maxItems: 256, items: {type: object}}
                hitsAddend: {type: integer}
      responses:
        "200":
          description: OK.
          content: {application/json: {schema: {$ref: "#/components/schemas/RateLimitResponse"}}}
        "429":
          description: OVER_LIMIT.
          content: {application/json: {schema: {$ref: "#/components/schemas/RateLimitResponse"}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthcheck:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    get:
      operationId: healthcheck
      tags: [agent]
      summary: Readiness, as Envoy's rate limit service gives it.
      security: []
      responses:
        "200":
          description: Ready.
          content: {text/plain: {schema: {const: OK}}}
        "503":
          description: Not ready.
          content: {text/plain: {schema: {type: string}}}
  /v1/forward-auth:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    get:
      operationId: forwardAuth
      tags: [agent]
      x-any-method: true
      summary: Decide the request that a gateway describes in headers. Any method will do, and other query fields are ignored.
      parameters:
        - {name: X-Forwarded-Uri, in: header, required: true, schema: {type: string}}
        - {name: X-Forwarded-For, in: header, schema: {type: string}}
        - {name: X-Forwarded-Method, in: header, schema: {type: string}}
        - {name: X-Forwarded-Host, in: header, schema: {type: string}}
        - name: refusal_status
          in: query
          description: The status of every refusal. The true one is then in the header Headgate-Status.
          schema: {enum: [401, 403, 429]}
      responses:
        "200":
          description: Admitted. The body is empty.
          headers:
            Headgate-Decision-Id: {schema: {type: string}}
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/decisions/{id}:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    get:
      operationId: explainDecision
      tags: [agent]
      summary: Say why one of this agent's latest decisions was made.
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Each policy considered.
          content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/decisions/{id}/settle:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    post:
      operationId: settleDecision
      tags: [agent]
      summary: Give the true cost of an admitted request, for a refund or a debt.
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [cost]
              properties:
                cost: {type: integer, minimum: 0}
      responses:
        "200":
          description: Done, now or by an earlier call.
          content: {application/json: {schema: {$ref: "#/components/schemas/Settlement"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/decisions/{id}/release:
    servers:
      - {url: "http://127.0.0.1:7490", description: An agent}
    post:
      operationId: releaseDecision
      tags: [agent]
      summary: End an admitted request's concurrency holds.
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: Done, now or by an earlier call.
          content: {application/json: {schema: {$ref: "#/components/schemas/Settlement"}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      operationId: getHealth
      tags: [both]
      summary: Say whether the server works without a restart.
      responses:
        "200":
          description: It does.
          content: {text/plain: {schema: {type: string}}}
        "503":
          description: Not now.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [both]
      summary: Say whether the server can do its job now.
      responses:
        "200":
          description: It can.
          content: {text/plain: {schema: {type: string}}}
        "503":
          description: Not now.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      tags: [both]
      summary: Give the metrics, in the Prometheus text format.
      responses:
        "200":
          description: The metrics.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policies:
    get:
      operationId: listPolicies
      tags: [admin]
      summary: List the policies in force, by id.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/after"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/PolicyPage"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: applyPolicies
      tags: [admin]
      summary: Create, change or schedule policies, all or none.
      x-roles: [owner, admin]
      parameters:
        - {$ref: "#/components/parameters/dry_run"}
        - {$ref: "#/components/parameters/reason"}
        - {name: upload, in: query, schema: {type: string}, description: "An upload whose parts come before the body's policies."}
        - {name: parts, in: query, schema: {type: integer}, description: "How many parts the upload has."}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/PolicyFile"}}
          application/yaml: {schema: {$ref: "#/components/schemas/PolicyFile"}}
      responses:
        "200":
          description: What changed, or would.
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        "409":
          description: A version is stale. Nothing changed.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/uploads/{id}/{part}:
    put:
      operationId: uploadPolicies
      tags: [admin]
      summary: Keep one part of a large apply for five minutes.
      x-roles: [owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: part, in: path, required: true, schema: {type: integer, minimum: 1, maximum: 1000}, description: "Its number."}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/PolicyFile"}}
          application/yaml: {schema: {$ref: "#/components/schemas/PolicyFile"}}
      responses:
        "200":
          description: Kept.
          content: {application/json: {schema: {$ref: "#/components/schemas/Staged"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policies/{id}:
    get:
      operationId: getPolicy
      tags: [admin]
      summary: Get the version in force.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: The policy.
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putPolicy
      tags: [admin]
      summary: Create, change or schedule one policy.
      x-roles: [owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/reason"}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Policy"}}
          application/yaml: {schema: {$ref: "#/components/schemas/Policy"}}
      responses:
        "200":
          description: Changed, or unchanged.
          headers:
            Headgate-Warning: {schema: {type: string}, description: One for each warning.}
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        "201":
          description: Created.
          headers:
            Headgate-Warning: {schema: {type: string}, description: One for each warning.}
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        "202":
          description: It waits for its effective_at.
          headers:
            Headgate-Warning: {schema: {type: string}, description: One for each warning.}
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        "409":
          description: A version is stale. Nothing changed.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deletePolicy
      tags: [admin]
      summary: Delete a policy. Its history stays.
      x-roles: [owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: Deleted.
          content: {application/json: {schema: {$ref: "#/components/schemas/Deleted"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policies/{id}/history:
    get:
      operationId: getHistory
      tags: [admin]
      summary: List its versions, newest first.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: The history.
          content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policies/{id}/rollback:
    post:
      operationId: rollBack
      tags: [admin]
      summary: Apply an earlier version again, as a new one.
      x-roles: [owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {name: to, in: query, required: true, schema: {type: integer}, description: "The version."}
        - {$ref: "#/components/parameters/dry_run"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: What changed, or would.
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policies/{id}/status:
    get:
      operationId: getPolicyStatus
      tags: [admin]
      summary: Say which agents have the latest version of a policy or block.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: The status.
          content: {application/json: {schema: {$ref: "#/components/schemas/PolicyStatus"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policies/{id}/shadow:
    get:
      operationId: getShadowCounts
      tags: [admin]
      summary: Say what a shadow policy would have refused.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Shadow"}}}
        "409":
          description: It is not a shadow policy.
          content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pending:
    get:
      operationId: listPending
      tags: [admin]
      summary: List the versions that wait for their time.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/after"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/PendingPage"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/pending/{id}:
    delete:
      operationId: cancelPending
      tags: [admin]
      summary: Drop a policy's pending version.
      x-roles: [owner, admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: Dropped.
          content: {application/json: {schema: {$ref: "#/components/schemas/Cancelled"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/audit:
    get:
      operationId: readAudit
      tags: [admin]
      summary: Read the audit log, newest first.
      x-roles: [viewer, owner, admin]
      parameters:
        - {name: before, in: query, schema: {type: integer}, description: "The previous page's next."}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 50}, description: "The most records."}
        - {name: actor, in: query, schema: {type: string}, description: "An identity's name."}
        - {name: action, in: query, schema: {type: string}, description: "policy, block, token, or one action."}
        - {name: id, in: query, schema: {type: string}, description: "A policy, block or token."}
        - {name: since, in: query, schema: {type: string}, description: "From this time on: RFC 3339, or how long ago, such as 1h."}
        - {name: until, in: query, schema: {type: string}, description: "Before this time, written likewise."}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/blocks:
    get:
      operationId: listBlocks
      tags: [admin]
      summary: List the blocks that are in force or await approval.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/after"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/BlockPage"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addBlock
      tags: [admin]
      summary: Refuse every request that has all the given values.
      x-roles: [admin]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/NewBlock"}}
      responses:
        "201":
          description: In force, or awaiting approval.
          content: {application/json: {schema: {$ref: "#/components/schemas/Block"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/blocks/{id}/approve:
    post:
      operationId: approveBlock
      tags: [admin]
      summary: Put another admin's block in force.
      x-roles: [admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: In force.
          content: {application/json: {schema: {$ref: "#/components/schemas/Block"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/blocks/{id}/lift:
    post:
      operationId: liftBlock
      tags: [admin]
      summary: End or withdraw a block.
      x-roles: [admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: Lifted.
          content: {application/json: {schema: {$ref: "#/components/schemas/Lifted"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens:
    get:
      operationId: listTokens
      tags: [admin]
      summary: List the tokens, without their secrets.
      x-roles: [viewer, owner, admin]
      parameters:
        - {$ref: "#/components/parameters/after"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/TokenPage"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createToken
      tags: [admin]
      summary: Create a bearer token.
      x-roles: [admin]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/NewToken"}}
      responses:
        "201":
          description: The token, which is never shown again.
          content: {application/json: {schema: {$ref: "#/components/schemas/CreatedToken"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens/{id}:
    delete:
      operationId: revokeToken
      tags: [admin]
      summary: Revoke the token of this name.
      x-roles: [admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: Revoked.
          content: {application/json: {schema: {$ref: "#/components/schemas/Revoked"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/identity:
    get:
      operationId: getIdentity
      tags: [admin]
      summary: Say whom the cluster takes the caller for.
      x-roles: [caller, agent, viewer, owner, admin]
      responses:
        "200":
          description: The identity.
          content: {application/json: {schema: {$ref: "#/components/schemas/Identity"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger:
    get:
      operationId: showLedger
      tags: [admin]
      summary: Show the leases and pool of each limit.
      x-roles: [viewer, owner, admin]
      parameters:
        - {name: policy, in: query, schema: {type: string}, description: "Only this policy."}
        - {name: key, in: query, schema: {type: array, items: {type: string}}, description: "Only this key: a value for each attribute of the scope."}
        - {name: max_accounts, in: query, schema: {type: integer, minimum: 1, maximum: 100000, default: 100}, description: "The most accounts."}
      responses:
        "200":
          description: The accounts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ledger"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger/verify:
    get:
      operationId: verifyLedger
      tags: [admin]
      summary: Add up every account again, and compare the replicas at one log index.
      x-roles: [viewer, owner, admin]
      responses:
        "200":
          description: The result, also if there are violations.
          content: {application/json: {schema: {$ref: "#/components/schemas/Verification"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster:
    get:
      operationId: getCluster
      tags: [admin]
      summary: Show the leader, the coordinators and the agents.
      x-roles: [viewer, owner, admin]
      responses:
        "200":
          description: The cluster.
          content: {application/json: {schema: {$ref: "#/components/schemas/Cluster"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/members/{id}:
    put:
      operationId: addMember
      tags: [admin]
      summary: Add a coordinator that is running with --join, and wait until it votes.
      x-roles: [admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [address]
              properties:
                address: {type: string, description: "Its Raft address, as HOST:PORT."}
                reason: {type: string, maxLength: 512}
      responses:
        "200":
          description: The cluster after the change.
          content: {application/json: {schema: {$ref: "#/components/schemas/Membership"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeMember
      tags: [admin]
      summary: Remove a coordinator, unless the rest would have no majority. A leader hands over first.
      x-roles: [admin]
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: The cluster after the change.
          content: {application/json: {schema: {$ref: "#/components/schemas/Membership"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cluster/transfer-leader:
    post:
      operationId: transferLeader
      tags: [admin]
      summary: Have another coordinator lead.
      x-roles: [admin]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                to: {type: string, description: By default the follower that is most up to date.}
                reason: {type: string, maxLength: 512}
      responses:
        "200":
          description: The cluster after the change.
          content: {application/json: {schema: {$ref: "#/components/schemas/Membership"}}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: From `headgate token create`. x-roles lists the roles that an operation takes.}
    certificate: {type: mutualTLS, description: A certificate of the cluster's authority.}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    after: {name: after, in: query, schema: {type: string}, description: "The previous page's next."}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}, description: "The most items."}
    dry_run: {name: dry_run, in: query, schema: {type: boolean}, description: "Change nothing."}
    reason: {name: reason, in: query, schema: {type: string, maxLength: 512}, description: "Why, for the audit log."}
  responses:
    Problem:
      description: >-
        400 bad input, 401 no valid credential, 403 not allowed, 404 not found, 409 conflict, 413 too large, 415 a
        content type that a web page could send, 503 no leader or too busy.
        After a 503 a change may or may not have been made.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Texts:
      description: One text, or a list.
      type: [string, array]
      items: {type: string}
    Values:
      type: object
      additionalProperties: {type: string}
    Reason:
      enum: [ok, no_policy, exempt, emergency, degraded, rate_exceeded, blocked, cost_exceeds_burst, no_lease, stale_policy]
    Action:
      enum: [enforce, shadow, exempt, block]
    Role:
      enum: [admin, viewer, owner, agent, caller]
    Via:
      enum: [token, certificate, trusted_network, schedule]
    Problem:
      type: object
      additionalProperties: false
      required: [title, status, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        field: {type: string}
    DecisionRequest:
      type: object
      additionalProperties: false
      properties:
        tenant_id: {type: [string, "null"]}
        credential_id: {type: [string, "null"]}
        user_id: {type: [string, "null"]}
        ip: {type: [string, "null"]}
        route: {type: [string, "null"]}
        cost: {type: [integer, "null"], minimum: 0, default: 1}
        attributes: {oneOf: [{$ref: "#/components/schemas/Values"}, {type: "null"}]}
    Decision:
      type: object
      additionalProperties: false
      required: [allowed, retry_after_ms, policy_id, decision_id, reason, remaining]
      properties:
        allowed: {type: boolean}
        retry_after_ms: {type: [integer, "null"]}
        policy_id: {type: [string, "null"]}
        decision_id: {type: string}
        reason: {$ref: "#/components/schemas/Reason"}
        remaining: {type: [integer, "null"]}
        shadow_denied_by: {type: string}
    Settlement:
      type: object
      additionalProperties: false
      required: [result]
      properties:
        result: {enum: [done, already_done]}
    Explanation:
      type: object
      additionalProperties: false
      required: [decision_id, at, allowed, reason, cost, retry_after_ms, waited, policies]
      properties:
        decision_id: {type: string}
        at: {type: string, format: date-time}
        allowed: {type: boolean}
        reason: {$ref: "#/components/schemas/Reason"}
        cost: {type: integer}
        retry_after_ms: {type: [integer, "null"]}
        waited: {type: boolean}
        policies: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Finding:
      type: object
      additionalProperties: false
      required: [policy_id, version, action, key_digest, verdict, local_tokens]
      properties:
        policy_id: {type: string}
        version: {type: integer}
        action: {$ref: "#/components/schemas/Action"}
        key_digest: {type: [string, "null"]}
        verdict: {enum: [charged, had_room, rate_exceeded, cost_exceeds_burst, no_lease, lease_lapsed, would_wait, exempted, blocked, replaced, not_consulted]}
        local_tokens: {type: [integer, "null"]}
    Policy:
      description: The fields of policies.md. Only a PUT may leave out id.
      type: object
      additionalProperties: false
      anyOf: [{required: [scope]}, {required: [descriptor]}]
      properties:
        id: {type: string}
        version: {type: integer, description: "In a request, the version last seen. Without it, any is overwritten."}
        owner: {type: string}
        action: {$ref: "#/components/schemas/Action"}
        scope: {$ref: "#/components/schemas/Texts"}
        key: {$ref: "#/components/schemas/Texts"}
        match: {type: object, additionalProperties: {$ref: "#/components/schemas/Texts"}}
        replaces: {$ref: "#/components/schemas/Texts"}
        descriptor: {$ref: "#/components/schemas/DescriptorNode"}
        algorithm: {enum: [token_bucket, fixed_window, sliding_window, concurrency], default: token_bucket}
        sustained_rate: {type: string, examples: [30000/minute]}
        burst_capacity: {type: integer}
        limit: {type: integer, description: For every algorithm but token_bucket.}
        window: {type: string, examples: [15m, month]}
        time_zone: {type: string, default: UTC, examples: [Europe/Berlin]}
        hold_timeout: {type: string, examples: [60s]}
        charge_refused: {type: boolean, default: false}
        lease_duration: {type: string, default: 10s}
        max_wait: {type: string, default: 500ms}
        on_disconnect: {type: [string, object], examples: [deny, {emergency: 100}]}
        enforcement: {enum: [global, regional, agent]}
        rollout: {$ref: "#/components/schemas/Rollout"}
        effective_at: {type: string, format: date-time}
        worst_case_overshoot: {type: string, readOnly: true}
    RateLimitResponse:
      type: object
      additionalProperties: false
      required: [overallCode, statuses]
      properties:
        overallCode: {enum: [OK, OVER_LIMIT]}
        statuses: {type: array, items: {type: object, required: [code]}}
        responseHeadersToAdd: {type: array, items: {type: object, required: [key, value]}}
    DescriptorNode:
      description: A node of an Envoy descriptor tree, as envoy.md describes it.
      type: object
      additionalProperties: false
      required: [domain]
      properties:
        domain: {type: string}
        entries:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [key]
            properties: {key: {type: string}, value: {type: string}, share_threshold: {type: boolean}}
        overrides: {type: boolean}
        order: {type: integer}
        name: {type: string}
        replaces: {$ref: "#/components/schemas/Texts"}
        unlimited: {type: boolean}
        quota_mode: {type: boolean}
        shadow_mode: {type: boolean}
    Rollout:
      type: object
      additionalProperties: false
      properties:
        regions: {$ref: "#/components/schemas/Texts"}
        percent: {type: number, minimum: 0, maximum: 100}
    PolicyFile:
      type: object
      additionalProperties: false
      required: [policies]
      properties:
        policies: {type: array, items: {$ref: "#/components/schemas/Policy"}}
    PolicyPage:
      description: Every page but the last has next.
      type: object
      additionalProperties: false
      required: [policies]
      properties:
        policies: {type: array, items: {$ref: "#/components/schemas/Policy"}}
        next: {type: string}
    Report:
      type: object
      additionalProperties: false
      required: [dry_run, policies, changes, warnings]
      properties:
        dry_run: {type: boolean}
        policies: {type: array, items: {$ref: "#/components/schemas/Result"}}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        warnings: {type: array, items: {type: string}}
    Result:
      type: object
      additionalProperties: false
      required: [id, version, change]
      properties:
        id: {type: string}
        version: {type: integer}
        change: {enum: [created, updated, unchanged, scheduled]}
    Change:
      description: fields names those that differ.
      type: object
      additionalProperties: false
      required: [id, fields, before, after, note]
      properties:
        id: {type: string}
        fields: {type: array, items: {type: string}}
        before: {oneOf: [{$ref: "#/components/schemas/Policy"}, {type: "null"}]}
        after: {oneOf: [{$ref: "#/components/schemas/Policy"}, {type: "null"}]}
        note: {type: string}
    History:
      type: object
      additionalProperties: false
      required: [id, versions, pending]
      properties:
        id: {type: string}
        versions: {type: array, items: {$ref: "#/components/schemas/Revision"}}
        pending: {oneOf: [{$ref: "#/components/schemas/Pending"}, {type: "null"}]}
    Revision:
      type: object
      additionalProperties: false
      required: [version, change, time, actor, via, reason, audit_sequence, policy]
      properties:
        version: {type: integer}
        change: {enum: [created, updated, rolled_back, deleted]}
        time: {type: string, format: date-time}
        actor: {type: string}
        via: {$ref: "#/components/schemas/Via"}
        reason: {type: string}
        audit_sequence: {type: integer}
        policy: {oneOf: [{$ref: "#/components/schemas/Policy"}, {type: "null"}]}
    Pending:
      type: object
      additionalProperties: false
      required: [id, effective_at, time, actor, via, reason, audit_sequence, policy]
      properties:
        id: {type: string}
        effective_at: {type: string, format: date-time}
        time: {type: string, format: date-time}
        actor: {type: string}
        via: {$ref: "#/components/schemas/Via"}
        reason: {type: string}
        audit_sequence: {type: integer}
        policy: {$ref: "#/components/schemas/Policy"}
    PendingPage:
      type: object
      additionalProperties: false
      required: [pending]
      properties:
        pending: {type: array, items: {$ref: "#/components/schemas/Pending"}}
        next: {type: string}
    PolicyStatus:
      type: object
      additionalProperties: false
      required: [id, version, deleted, agents_up_to_date, lowering, agents]
      properties:
        id: {type: string}
        version: {type: integer}
        deleted: {type: boolean}
        agents_up_to_date: {type: integer}
        lowering: {oneOf: [{$ref: "#/components/schemas/Lowering"}, {type: "null"}]}
        agents: {type: array, items: {$ref: "#/components/schemas/AgentVersion"}}
    Lowering:
      type: object
      additionalProperties: false
      required: [version, taken_hold, within_ms]
      properties:
        version: {type: integer}
        taken_hold: {type: boolean}
        within_ms: {type: [integer, "null"]}
    AgentVersion:
      type: object
      additionalProperties: false
      required: [name, region, holder_id, connected, version, may_use_old_limit]
      properties:
        name: {type: string}
        region: {type: string}
        holder_id: {type: integer}
        connected: {type: boolean}
        version: {type: [integer, "null"]}
        may_use_old_limit: {type: boolean}
    Shadow:
      type: object
      additionalProperties: false
      required: [id, version, requests, would_deny, would_deny_admitted, would_admit_refused, keys]
      properties:
        id: {type: string}
        version: {type: integer}
        requests: {type: integer}
        would_deny: {type: integer}
        would_deny_admitted: {type: integer}
        would_admit_refused: {type: integer}
        keys: {type: array, items: {$ref: "#/components/schemas/ShadowKey"}}
    ShadowKey:
      type: object
      additionalProperties: false
      required: [key, would_deny]
      properties:
        key: {type: string}
        would_deny: {type: integer}
    AuditPage:
      type: object
      additionalProperties: false
      required: [records]
      properties:
        records: {type: array, items: {$ref: "#/components/schemas/AuditRecord"}}
        next: {type: string}
    AuditRecord:
      type: object
      additionalProperties: false
      required: [sequence, action, time, actor, via, reason, change_count, changes]
      properties:
        sequence: {type: integer}
        action: {enum: [policy.apply, policy.rollback, policy.delete, policy.cancel, policy.activate, block.add, block.approve, block.lift, block.expire, token.create, token.revoke, cluster.add, cluster.remove, cluster.transfer, cluster.backup, cluster.restore]}
        time: {type: string, format: date-time}
        actor: {type: string}
        via: {$ref: "#/components/schemas/Via"}
        reason: {type: string}
        change_count: {type: integer}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
    Author:
      type: object
      additionalProperties: false
      required: [time, actor, via, reason]
      properties:
        time: {type: string, format: date-time}
        actor: {type: string}
        via: {$ref: "#/components/schemas/Via"}
        reason: {type: string}
    NewBlock:
      type: object
      additionalProperties: false
      required: [match, reason]
      properties:
        match: {$ref: "#/components/schemas/Values"}
        reason: {type: string}
        expires_in: {type: string, examples: [1h]}
        needs_approval: {type: boolean}
    Block:
      type: object
      additionalProperties: false
      required: [id, state, match, expires_at, requested, approved]
      properties:
        id: {type: string}
        state: {enum: [active, pending]}
        match: {$ref: "#/components/schemas/Values"}
        expires_at: {type: [string, "null"], format: date-time}
        requested: {$ref: "#/components/schemas/Author"}
        approved: {oneOf: [{$ref: "#/components/schemas/Author"}, {type: "null"}]}
    BlockPage:
      type: object
      additionalProperties: false
      required: [blocks]
      properties:
        blocks: {type: array, items: {$ref: "#/components/schemas/Block"}}
        next: {type: string}
    Identity:
      type: object
      additionalProperties: false
      required: [name, role, subject]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        subject: {type: [string, "null"]}
    NewToken:
      type: object
      additionalProperties: false
      required: [name, role]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        subject: {type: [string, "null"]}
        reason: {type: string}
    CreatedToken:
      type: object
      additionalProperties: false
      required: [name, role, subject, token]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        subject: {type: [string, "null"]}
        token: {type: string}
    Token:
      type: object
      additionalProperties: false
      required: [name, role, subject, created]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        subject: {type: [string, "null"]}
        created: {$ref: "#/components/schemas/Author"}
    TokenPage:
      type: object
      additionalProperties: false
      required: [tokens]
      properties:
        tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}
        next: {type: string}
    Staged:
      type: object
      additionalProperties: false
      required: [staged]
      properties:
        staged: {type: integer}
    Deleted:
      type: object
      additionalProperties: false
      required: [deleted]
      properties:
        deleted: {type: string}
    Cancelled:
      type: object
      additionalProperties: false
      required: [cancelled]
      properties:
        cancelled: {type: string}
    Lifted:
      type: object
      additionalProperties: false
      required: [lifted]
      properties:
        lifted: {type: string}
    Revoked:
      type: object
      additionalProperties: false
      required: [revoked]
      properties:
        revoked: {type: string}
    Ledger:
      type: object
      additionalProperties: false
      required: [epoch, total_accounts, truncated, accounts]
      properties:
        epoch: {type: integer}
        total_accounts: {type: integer}
        truncated: {type: boolean}
        accounts: {type: array, items: {$ref: "#/components/schemas/Account"}}
    Account:
      type: object
      additionalProperties: false
      required: [policy_id, policy_version, template, reserve, region, key, key_digest, limit, leased, pool, leases, usage]
      properties:
        policy_id: {type: string}
        policy_version: {type: integer}
        template: {type: boolean}
        reserve: {type: boolean}
        region: {type: [string, "null"]}
        key: {type: [string, "null"]}
        key_digest: {type: [string, "null"]}
        limit: {$ref: "#/components/schemas/Share"}
        leased: {$ref: "#/components/schemas/Share"}
        pool: {$ref: "#/components/schemas/Share"}
        leases: {type: array, items: {$ref: "#/components/schemas/Lease"}}
        usage:
          description: Of a window or a concurrency limit, in tokens. Null for a token bucket.
          type: [object, "null"]
          additionalProperties: false
          required: [used, unreported, window_ends_at]
          properties:
            used: {type: integer, description: "What the ledger counts as spent, and what the agents have last reported."}
            unreported: {type: integer, description: "Leased tokens of which no agent has said how many are spent."}
            window_ends_at: {type: [string, "null"], description: "For a fixed window."}
    Share:
      type: object
      additionalProperties: false
      required: [rate_per_second, burst]
      properties:
        rate_per_second: {type: number}
        burst: {type: number}
        tokens: {type: number}
    Lease:
      type: object
      additionalProperties: false
      required: [id, holder_id, region, epoch, rate_per_second, burst, granted_ms_ago, expires_in_ms]
      properties:
        id: {type: integer}
        holder_id: {type: integer}
        region: {type: string}
        epoch: {type: integer}
        rate_per_second: {type: number}
        burst: {type: number}
        granted_ms_ago: {type: integer}
        expires_in_ms: {type: integer}
    Verification:
      type: object
      additionalProperties: false
      required: [ok, policies, accounts, leases, draining, violations, index, replicas]
      properties:
        ok: {type: boolean}
        policies: {type: integer}
        accounts: {type: integer}
        leases: {type: integer}
        draining: {type: integer}
        violations: {type: array, items: {type: string}}
        index: {type: integer, description: The log index at which the replicas were compared.}
        replicas:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, state, digest]
            properties:
              id: {type: string}
              state: {enum: [same, differs, behind, unreachable]}
              digest: {type: [string, "null"]}
    Membership:
      type: object
      additionalProperties: false
      required: [leader, members]
      properties:
        leader: {type: string}
        members: {type: array, items: {type: string}}
    Cluster:
      type: object
      additionalProperties: false
      required: [leader, epoch, hold_ms, members, agents]
      properties:
        leader: {type: [string, "null"]}
        epoch: {type: integer}
        hold_ms: {type: integer, description: "For how much longer a restored cluster grants nothing, or 0."}
        members: {type: array, items: {$ref: "#/components/schemas/Member"}}
        agents: {type: array, items: {$ref: "#/components/schemas/Agent"}}
    Member:
      type: object
      additionalProperties: false
      required: [id, address, role, commit_index]
      properties:
        id: {type: string}
        address: {type: string}
        role: {enum: [leader, follower, candidate, unreachable, unknown]}
        commit_index: {type: [integer, "null"]}
    Agent:
      type: object
      additionalProperties: false
      required: [name, region, holder_id, connected, renewed_ms_ago, leases]
      properties:
        name: {type: string}
        region: {type: string}
        holder_id: {type: integer}
        connected: {type: boolean}
        renewed_ms_ago: {type: integer}
        leases: {type: integer}
