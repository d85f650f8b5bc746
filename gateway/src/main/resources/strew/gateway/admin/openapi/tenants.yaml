paths:
  /v1/tenants:
    get:
      operationId: tenant.list
      summary: List the tenants by name
      parameters:
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/TenantPage"}}}
  /v1/tenants/{tenant}:
    get:
      operationId: tenant.get
      summary: Get a tenant
      responses:
        "200":
          description: The tenant.
          content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}
    delete:
      operationId: tenant.remove
      summary: Remove a tenant that has no user and no bucket
      responses:
        "204":
          description: It is gone.
  /v1/tenants/{tenant}/quota:
    put:
      operationId: tenant.quota.set
      summary: Set a tenant's quota, and create the tenant if it is new
      parameters:
        - $ref: "#/components/parameters/revision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Quota"}}}
      responses:
        "200":
          description: The tenant. A quota below what is used only stops growth.
          content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}
    delete:
      operationId: tenant.quota.clear
      summary: Lift a tenant's quota
      parameters:
        - $ref: "#/components/parameters/revision"
      responses:
        "200":
          description: The tenant.
          content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}

schemas:
  Tenant:
    type: object
    required: [name, quota_bytes, used_bytes, revision]
    properties:
      name: {type: string}
      quota_bytes: {type: [integer, "null"], description: "Null is no limit."}
      used_bytes: {type: integer, description: "Its objects and open uploads, before deduplication."}
      revision: {type: string, description: Of its quota.}
  TenantPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/Tenant"}}
      next: {$ref: "#/components/schemas/Next"}
      total: {$ref: "#/components/schemas/Total"}
  Quota:
    type: object
    additionalProperties: false
    required: [quota_bytes]
    properties:
      quota_bytes: {type: integer, minimum: 0}
