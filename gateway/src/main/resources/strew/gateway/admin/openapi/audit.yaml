paths:
  /v1/audit:
    get:
      operationId: audit.list
      summary: List the changes that were asked for and the listings of history, newest first
      parameters:
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditEntryPage"}}}
  /v1/audit/{reference}:
    get:
      operationId: audit.get
      summary: Get one change's entry. One that was lost with its gateway is a 404, and never takes effect
      responses:
        "200":
          description: The entry.
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditEntry"}}}

schemas:
  AuditEntry:
    type: object
    required: [id, reference, time, actor, action, detail, outcome]
    properties:
      id: {type: integer}
      reference: {type: string, description: "Names it for good. The id of an entry that was lost is used again."}
      time: {type: string, format: date-time}
      actor: {type: string, description: "The token's name. The data directory's is root."}
      action: {type: string, description: "The operation's id."}
      detail: {type: string, description: "The request as JSON text, without keys, and cut at 2,000 characters."}
      outcome:
        {type: [string, "null"],
         description: "Begins with done, pending, refused, failed, cancelled or interrupted. Null while it runs."}
  AuditEntryPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
      next: {$ref: "#/components/schemas/Next"}
      total: {$ref: "#/components/schemas/Total"}
