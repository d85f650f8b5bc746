paths:
  /v1/clouds:
    get:
      operationId: cloud.list
      summary: Look at the clouds, and list them
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/CloudPage"}}}
  /v1/clouds/{cloud}:
    get:
      operationId: cloud.get
      summary: Look at a cloud
      responses:
        "200":
          description: The cloud.
          content: {application/json: {schema: {$ref: "#/components/schemas/Cloud"}}}
  /v1/clouds/{cloud}/reconnect:
    post:
      operationId: cloud.reconnect
      summary: Reach a cloud with the credentials that the configuration file now gives
      description: It must be the same bucket or folder, and take a write. Otherwise nothing changes.
      responses:
        "200":
          description: The cloud.
          content: {application/json: {schema: {$ref: "#/components/schemas/Cloud"}}}
  /v1/pools:
    get:
      operationId: pool.list
      summary: List the pools
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/PoolPage"}}}
  /v1/pools/{pool}:
    get:
      operationId: pool.get
      summary: Get a pool
      responses:
        "200":
          description: The pool.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pool"}}}

schemas:
  Cloud:
    type: object
    required: [name, up, condition, stored_bytes, problem]
    properties:
      name: {type: string}
      up: {type: boolean}
      condition:
        enum: [working, unreachable, lost, full, unwritable]
        description: A lost cloud answers without this store's marker. A full or unwritable one is up.
      stored_bytes: {type: integer}
      problem: {type: [string, "null"], description: "Why it is down, or takes no writes."}
  CloudPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/Cloud"}}
      next: {$ref: "#/components/schemas/Next"}
  Pool:
    type: object
    required: [name, clouds, k, scheme, blow_up, hidden_from_clouds, secrecy, key_source, spare_clouds, writable]
    properties:
      name: {type: string}
      clouds: {type: array, items: {type: string}}
      k: {type: integer}
      scheme: {type: string}
      blow_up: {type: number, description: "The bytes on all its clouds for each byte of a compressed chunk."}
      hidden_from_clouds: {type: integer, description: "How many of its clouds may collude and learn no content."}
      secrecy: {type: string, description: "What more of them would learn, in words."}
      key_source: {type: string}
      spare_clouds: {type: integer, description: "How many more may fail. Negative once it cannot be read."}
      writable: {type: boolean, description: "Whether enough clouds took their last write, and its key source is up."}
  PoolPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/Pool"}}
      next: {$ref: "#/components/schemas/Next"}
