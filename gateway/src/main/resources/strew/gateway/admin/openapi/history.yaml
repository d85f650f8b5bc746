paths:
  /v1/buckets/{bucket}/history:
    get:
      operationId: history.list
      summary: List what was deleted or overwritten in a bucket, which may have been removed
      description: By key, and each key's newest first. A page may be short or empty though more follow.
      parameters:
        - {name: prefix, in: query, schema: {type: string}}
        - {name: since, in: query, schema: {$ref: "#/components/schemas/Moment"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/RemovalPage"}}}
  /v1/buckets/{bucket}/timeline:
    get:
      operationId: history.timeline
      summary: Sum up a bucket's removals by time, cause and actor
      responses:
        "200":
          description: The timeline.
          content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}
  /v1/removed-buckets:
    get:
      operationId: history.buckets
      summary: List the removed buckets that a rewind can bring back
      parameters:
        - {name: since, in: query, schema: {$ref: "#/components/schemas/Moment"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/RemovedBucketPage"}}}

schemas:
  Timeline:
    type: object
    required: [bursts, complete]
    properties:
      bursts: {type: array, description: The newest first., items: {$ref: "#/components/schemas/Burst"}}
      complete: {type: boolean, description: "False past 500 bursts or 200,000 removals."}
  Burst:
    type: object
    description: The removals of one kind, by one actor, within ten minutes.
    required: [first, last, by, cause, versions, bytes]
    properties:
      first: {type: string, format: date-time}
      last: {type: string, format: date-time}
      by: {type: [string, "null"]}
      cause: {enum: [delete, overwrite, amend, lifecycle, rewind]}
      versions: {type: integer}
      bytes: {type: integer}
  Moment:
    type: string
    description: RFC 3339, or an age such as 6h, which counts back from the store's clock.
  Removal:
    type: object
    required: [key, version, marker, size, modified, time, by, cause, kept]
    properties:
      key: {type: string}
      version: {type: string, description: "Its id, which is the word null in a bucket without versions."}
      marker: {type: boolean, description: "Whether it was a delete marker."}
      size: {type: integer}
      modified: {type: string, format: date-time}
      time: {type: string, format: date-time, description: "When it went. A rewind to this time brings it back."}
      by: {type: [string, "null"], description: "A user, (unsigned), or token: and an admin token's name."}
      cause: {enum: [delete, overwrite, amend, lifecycle, rewind]}
      kept: {type: boolean, description: "Whether S3 clients still see it, as an older version."}
  RemovalPage:
    type: object
    required: [now, earliest, since, removed_buckets, items, next]
    properties:
      now: {type: string, format: date-time, description: "By the store's clock."}
      earliest: {type: string, format: date-time, description: "How far back history reaches."}
      since: {type: [string, "null"], format: date-time, description: "As it was read."}
      removed_buckets: {type: array, items: {$ref: "#/components/schemas/RemovedBucket"}, description: "Of this name."}
      items: {type: array, items: {$ref: "#/components/schemas/Removal"}}
      next: {$ref: "#/components/schemas/Next"}
  RemovedBucket:
    type: object
    required: [name, owner, created, time, by]
    properties:
      name: {type: string}
      owner: {type: string}
      created: {type: string, format: date-time}
      time: {type: string, format: date-time, description: "When it was removed."}
      by: {type: [string, "null"]}
  RemovedBucketPage:
    type: object
    required: [now, earliest, since, items, next]
    properties:
      now: {type: string, format: date-time}
      earliest: {type: string, format: date-time}
      since: {type: [string, "null"], format: date-time}
      items: {type: array, items: {$ref: "#/components/schemas/RemovedBucket"}}
      next: {$ref: "#/components/schemas/Next"}
  HistorySummary:
    type: object
    required: [earliest, versions, logical_bytes, stored_bytes]
    properties:
      earliest: {type: string, format: date-time, description: "How far back history reaches."}
      versions: {type: integer}
      logical_bytes: {type: integer, description: "The sum of those versions' sizes."}
      stored_bytes:
        {type: [integer, "null"],
         description: "What only history needed on all clouds at the last collection. Null before the first."}
  RewindJob:
    type: object
    additionalProperties: false
    required: [kind, bucket, at]
    properties:
      kind: {enum: [rewind]}
      bucket: {type: string}
      at: {$ref: "#/components/schemas/Moment"}
      prefix: {type: [string, "null"]}
      into: {type: [string, "null"], description: "A new bucket to fill, with a name that S3 allows."}
      dry_run: {type: boolean, default: false}
  RewindReport:
    type: object
    required: [bucket, created, restored, replaced, removed, unchanged, older_versions, bytes, notes, at, began, warnings]
    properties:
      bucket: {type: string, description: "The one that was written to."}
      created: {type: boolean}
      restored: {type: integer, description: "Objects that were missing."}
      replaced: {type: integer}
      removed: {type: integer, description: "Objects that did not exist at that time."}
      unchanged: {type: integer}
      older_versions: {type: integer, description: "Put back under their ids."}
      bytes: {type: integer}
      notes: {type: array, items: {type: string}}
      warnings: {type: array, items: {type: string}}
      at: {type: string, format: date-time}
      began: {type: string, format: date-time, description: "Rewinding to this time undoes the rewind."}
  RewindChange:
    type: object
    required: [key, action, size]
    properties:
      key: {type: string}
      action: {enum: [restore, replace, remove]}
      size: {type: integer}
  RewindChangePage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/RewindChange"}}
      next: {$ref: "#/components/schemas/Next"}
