paths:
  /v1/buckets:
    get:
      operationId: bucket.list
      summary: List the buckets by name
      parameters:
        - $ref: "#/components/parameters/search"
        - {name: watched, in: query, description: "If present, only the buckets that have a watch.", schema: {type: string}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/BucketPage"}}}
    post:
      operationId: bucket.create
      summary: Create a bucket
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewBucket"}}}
      responses:
        "201":
          description: The bucket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bucket"}}}
  /v1/buckets/{bucket}:
    get:
      operationId: bucket.get
      summary: Get a bucket
      responses:
        "200":
          description: The bucket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bucket"}}}
  /v1/buckets/{bucket}/owner:
    put:
      operationId: bucket.owner.set
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Give a bucket to a user or to root, and its bytes to their tenant
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Owner"}}}
      responses:
        "200":
          description: The bucket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bucket"}}}
  /v1/buckets/{bucket}/watch:
    put:
      operationId: bucket.watch.set
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Say how long a bucket may go without a backup
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Watch"}}}
      responses:
        "200":
          description: The bucket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bucket"}}}
    delete:
      operationId: bucket.watch.clear
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Stop watching a bucket
      responses:
        "200":
          description: The bucket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bucket"}}}
  /v1/buckets/{bucket}/limits:
    put:
      operationId: bucket.limits.set
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Set a bucket's quota, and the expiry of its dated keys
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BucketLimits"}}}
      responses:
        "200":
          description: The bucket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bucket"}}}
  /v1/buckets/{bucket}/settings:
    get:
      operationId: bucket.settings.get
      summary: Get a bucket, with what it keeps and who reaches it
      responses:
        "200":
          description: The bucket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bucket"}}}

schemas:
  BucketLimits:
    type: object
    additionalProperties: false
    properties:
      quota_bytes: {type: [integer, "null"], description: "For all its versions and open uploads together."}
      dated_days: {type: integer, default: 0, description: "After which an object with a date in its key expires. 0 is never."}
      dated_kept: {type: integer, default: 0, description: "How many of the newest of each series stay, up to 100."}
  Bucket:
    type: object
    required: [name, owner, tenant, pool, moving, created, objects, versions, bytes, old_bytes, limits, public,
      written_bytes, new_bytes, last_write, watch,
      watch_prefix, watch_min_bytes, last_backup, key_version, rekeying, published, published_at,
      revision, policy_revision]
    properties:
      name: {type: string}
      owner: {type: string}
      tenant: {type: string}
      pool: {type: string}
      moving: {type: boolean, description: "Whether a move into its pool has yet to end."}
      created: {type: string, format: date-time}
      objects: {type: integer, description: "Its current versions."}
      versions: {type: integer, description: "All its versions, without delete markers."}
      bytes: {type: integer, description: "Of all its versions."}
      old_bytes: {type: integer, description: "Of those that are not current."}
      limits: {$ref: "#/components/schemas/BucketLimits"}
      public: {type: boolean, description: "Whether its S3 policy or its ACL opens anything to everyone."}
      written_bytes: {type: integer, description: "What clients have sent to it."}
      new_bytes: {type: integer, description: "How much of that the store did not have, before compression and parity."}
      last_write: {type: [string, "null"], format: date-time}
      watch: {type: [string, "null"], format: duration}
      watch_prefix: {type: string}
      watch_min_bytes: {type: integer}
      last_backup:
        {type: [string, "null"], format: date-time,
         description: "When the newest object that its watch counts was written."}
      key_version: {type: integer, description: "Of the key that the next write gets."}
      rekeying: {type: boolean, description: "Whether an active rekey has yet to end."}
      published: {type: boolean, description: "Whether kits may restore it."}
      revision: {type: string, description: "Of its owner, watch and limits."}
      policy_revision: {type: string, description: "Of its owner and formulas."}
      published_at: {type: [string, "null"], format: date-time, description: "The time as of which kits see it."}
      warnings:
        {type: array, items: {type: string},
         description: "Only on creation. They name the owner's kits that have too few of its pool's clouds."}
      versioning: {enum: ["off", enabled, suspended], description: "This and the rest are only among its settings."}
      object_lock: {type: boolean}
      default_retention: {type: [string, "null"]}
      lifecycle: {type: array, items: {type: string}}
      read: {type: [string, "null"]}
      write: {type: [string, "null"]}
      readers: {type: array, items: {type: string}, description: "The users whom its formulas let read."}
      writers: {type: array, items: {type: string}}
      s3_policy: {type: [string, "null"]}
      grants: {type: array, items: {type: string}, description: "Those of its ACL."}
      stranger: {$ref: "#/components/schemas/Reach"}
      complete: {type: boolean, description: "Whether every object's own ACL is counted."}
  BucketPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/Bucket"}}
      next: {$ref: "#/components/schemas/Next"}
      total: {$ref: "#/components/schemas/Total"}
  NewBucket:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {type: string, minLength: 3, maxLength: 63, description: "One that S3 allows."}
      owner: {type: [string, "null"], description: "Root, if left out."}
      pool: {type: [string, "null"], description: "The first pool, if left out."}
  Owner:
    type: object
    additionalProperties: false
    required: [owner]
    properties:
      owner: {type: string}
  Watch:
    type: object
    additionalProperties: false
    required: [watch]
    properties:
      watch: {type: string, format: duration, description: "From PT1S to P3650D, in days or less."}
      prefix: {type: [string, "null"], description: "Only keys that begin with this count."}
      min_bytes: {type: integer, minimum: 0, default: 0, description: "Only objects of at least this size count."}
