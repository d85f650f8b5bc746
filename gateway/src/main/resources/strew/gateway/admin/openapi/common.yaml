openapi: 3.1.0
info:
  title: strew admin API
  version: "1"
  description: >-
    Users, tenants, buckets, policies, clouds and long jobs. A name in a path is percent-encoded once, slashes
    included. A change holds from the next request on, and goes to the audit log under its operation's id.
security:
  - token: []
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The data directory's admin token, or a named one. A read-only token may only GET, and preview.
  parameters:
    revision:
      name: revision
      in: query
      description: As it was read. If what it describes has changed since, the answer is a conflict.
      schema: {type: string}
    search:
      name: search
      in: query
      description: Keeps the items that hold this text, in any case, and adds their `total`, also if it is empty.
      schema: {type: string}
    limit:
      name: limit
      in: query
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    after:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {type: string}
  responses:
    Problem:
      description: Any error. Only after the code pending can a change still take effect.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Total:
      type: integer
      description: How many items match `search`. It is absent without one.
    Next:
      type: [string, "null"]
      description: What to send as `after` for the next page. Null on the last.
    Problem:
      description: An RFC 9457 problem document.
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {const: "about:blank"}
        title: {type: string}
        status: {type: integer}
        code:
          enum: [bad_request, bad_json, unknown_field, missing_field, wrong_type, bad_value, bad_formula, unauthorized,
            read_only_token, no_such_route, not_found, method_not_allowed, request_timeout, conflict, over_quota,
            read_only_store, bad_configuration, body_too_large, line_too_long, too_many_jobs, headers_too_large,
            damaged, internal, unavailable, busy, pending, full]
        detail: {type: string, description: One sentence for a person.}
        field: {type: string, description: The field or parameter that is at fault.}
        position: {type: integer, minimum: 0, description: How many code points of a formula come before the fault.}
        reference: {type: string, description: "Of a pending change's entry in the audit log."}
        result:
          type: object
          description: Of a pending change that makes something, what its 201 would have held, with any secret.
