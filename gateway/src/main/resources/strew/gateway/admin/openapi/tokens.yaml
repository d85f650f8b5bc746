paths:
  /v1/caller:
    get:
      operationId: caller
      summary: Say which token this request bears
      responses:
        "200":
          description: The token. The data directory's is named root.
          content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}
  /v1/tokens:
    get:
      operationId: token.list
      summary: List the named tokens
      parameters:
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/TokenPage"}}}
    post:
      operationId: token.add
      summary: Make a named token
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewToken"}}}
      responses:
        "201":
          description: The token, which is not shown again.
          content: {application/json: {schema: {$ref: "#/components/schemas/AddedToken"}}}
  /v1/tokens/{token}:
    delete:
      operationId: token.revoke
      summary: Revoke the token of this name
      responses:
        "204":
          description: It no longer works.

schemas:
  Caller:
    type: object
    required: [name, read_only]
    properties:
      name: {type: string}
      read_only: {type: boolean}
  Token:
    type: object
    required: [name, created, read_only]
    properties:
      name: {type: string}
      created: {type: string, format: date-time}
      read_only: {type: boolean}
  TokenPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/Token"}}
      next: {$ref: "#/components/schemas/Next"}
      total: {$ref: "#/components/schemas/Total"}
  NewToken:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {type: string}
      read_only: {type: boolean, default: false, description: "Whether it may only GET, and preview."}
  AddedToken:
    type: object
    required: [name, read_only, token]
    properties:
      name: {type: string}
      read_only: {type: boolean}
      token: {type: string}
