paths:
  /readyz:
    get:
      operationId: ready
      summary: Say whether S3 requests are served
      security: []
      responses:
        "200":
          description: They are, the catalog takes writes, and the gateway holds a read lease. Otherwise the answer is 503.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ready"}}}
  /v1/status:
    get:
      operationId: status
      summary: Look at every cloud, and report on the store
      responses:
        "200":
          description: The status.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}

schemas:
  Ready:
    type: object
    required: [ready]
    properties:
      ready: {const: true}
  Status:
    type: object
    required: [objects, logical_bytes, stored_bytes, packs, degraded_packs, clouds, pools, key_sources, gateways, protection, warnings]
    properties:
      objects: {type: integer, description: With their older versions.}
      older_versions: {type: integer}
      logical_bytes: {type: integer, description: "The sum of the objects' sizes."}
      stored_bytes: {type: integer, description: "What the packs take on all clouds together."}
      packs: {type: integer}
      degraded_packs: {type: integer, description: "Packs that lack a blob, or have one on a cloud that is down."}
      clouds: {type: array, items: {$ref: "#/components/schemas/Cloud"}}
      pools: {type: array, items: {$ref: "#/components/schemas/Pool"}}
      key_sources: {type: array, items: {$ref: "#/components/schemas/KeySource"}}
      gateways:
        type: array
        description: Those that share the catalog. Empty for the embedded one.
        items: {$ref: "#/components/schemas/Gateway"}
      protection: {$ref: "#/components/schemas/Protection"}
      history: {$ref: "#/components/schemas/HistorySummary"}
      last_scrub: {type: [string, "null"], format: date-time, description: When a scrub last checked every cloud.}
      last_export: {type: [string, "null"], format: date-time, description: "On any gateway, valid or not."}
      alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}}
      warnings: {type: array, items: {type: string}}
  Protection:
    type: object
    description: How far provider locks protect the store from whoever has its credentials.
    required: [state, until, explanation, clouds]
    properties:
      state: {enum: ["off", protected, locking, unprotected]}
      until: {type: [string, "null"], format: date-time, description: When protection would end if renewal stopped now.}
      explanation: {type: [string, "null"], description: Why the state is locking or unprotected.}
      clouds:
        type: array
        description: Those that have locks, or once had them.
        items: {$ref: "#/components/schemas/CloudLocks"}
  CloudLocks:
    type: object
    required: [name, lock, renewal, until, problem, tampered, monthly_renewals, garbage_bytes, garbage_beside_packs, garbage_until]
    properties:
      name: {type: string}
      lock: {type: [string, "null"], format: duration}
      renewal: {enum: ["off", current, locking, late, lapsed]}
      until: {type: [string, "null"], format: date-time, description: "The date that all its needed blobs' locks have reached."}
      problem: {type: [string, "null"], description: Why renewal is late or has lapsed.}
      tampered: {type: boolean, description: "Whether someone has hidden its marker, or put a false one on top."}
      monthly_renewals: {type: integer, description: The calls that renewal makes in 30 days.}
      garbage_bytes: {type: integer, description: "What nothing needed and locks still held, at the last collection."}
      garbage_beside_packs: {type: integer, description: "The part of that which the cloud's stored_bytes leaves out."}
      garbage_until: {type: [string, "null"], format: date-time}
  Gateway:
    type: object
    required: [name, this_one, shipper]
    properties:
      name: {type: string, description: Its process id and host.}
      this_one: {type: boolean}
      shipper: {type: boolean, description: "Whether it ships the journal, and runs repair and the schedule."}
  KeySource:
    type: object
    required: [name, description, up, batches, chunks, servers]
    properties:
      name: {type: string}
      description: {type: string}
      up: {type: boolean, description: "While it is not, its pools take no writes."}
      batches: {type: integer, description: "Answered since the server started."}
      chunks: {type: integer}
      servers: {type: array, items: {$ref: "#/components/schemas/KeyServer"}}
  KeyServer:
    type: object
    required: [address, up, problem]
    properties:
      address: {type: string}
      up: {type: boolean}
      problem: {type: [string, "null"]}
