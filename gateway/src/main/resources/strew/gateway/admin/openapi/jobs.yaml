paths:
  /v1/jobs:
    get:
      operationId: job.list
      summary: List the store's last 100 jobs, newest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/JobPage"}}}
    post:
      operationId: job.start
      summary: Start a job
      description: A job on a bucket may give that bucket's revision.
      parameters:
        - $ref: "#/components/parameters/revision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/JobRequest"}}}
      responses:
        "202":
          description: The job, whose path is in Location. At most 16 run or wait.
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
  /v1/jobs/{job}:
    get:
      operationId: job.get
      summary: Get a job's progress, or how it ended
      responses:
        "200":
          description: The job.
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
  /v1/jobs/{job}/cancel:
    post:
      operationId: job.cancel
      summary: Ask a job to stop, on whichever gateway it runs
      responses:
        "202":
          description: The job, which may not have stopped yet.
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
  /v1/jobs/{job}/lost:
    get:
      operationId: job.lost
      summary: List the objects that a scrub found beyond repair
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/LostObjectPage"}}}
  /v1/jobs/{job}/changes:
    get:
      operationId: job.changes
      summary: List what a rewind's dry run would change, up to 64 MiB of this JSON
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/RewindChangePage"}}}
  /v1/jobs/{job}/notes:
    get:
      operationId: job.notes.list
      summary: List what an import could not copy or check, up to 64 MiB of this JSON
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportNotePage"}}}

schemas:
  ImportJob:
    type: object
    additionalProperties: false
    required: [kind, bucket]
    properties:
      kind: {enum: [import]}
      bucket: {type: string, description: "The source's."}
      prefix: {type: [string, "null"]}
      endpoint: {type: [string, "null"], description: "AWS, if left out."}
      region: {type: [string, "null"]}
      ca_file: {type: [string, "null"], description: "A path on the gateway's machine."}
      into: {type: [string, "null"], description: "The source's name, if left out."}
      ignore_etags: {type: boolean, default: false}
      credentials:
        type: object
        writeOnly: true
        description: Required. They are not shown, logged or kept.
        required: [access_key, secret_key]
        properties:
          access_key: {type: string}
          secret_key: {type: string}
          session_token: {type: [string, "null"]}
  ImportReport:
    type: object
    required: [bucket, created, copied, bytes, unchecked, present, superseded, failed, complete, settings_left, warnings]
    properties:
      bucket: {type: string}
      created: {type: boolean}
      copied: {type: integer}
      bytes: {type: integer}
      unchecked: {type: integer}
      present: {type: integer, description: "What an earlier import had copied."}
      superseded: {type: integer, description: "Keys that a client has written since."}
      failed: {type: integer}
      complete: {type: boolean, description: "Whether all could be read, older versions, tags and locks included."}
      settings_left: {type: array, items: {type: string}}
      warnings: {type: array, items: {type: string}}
  ImportNote:
    type: object
    required: [key, version, failed, reason]
    properties:
      key: {type: string}
      version: {type: [string, "null"]}
      failed: {type: boolean, description: "If not, it was copied and could not be checked."}
      reason: {type: string}
  ImportNotePage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/ImportNote"}}
      next: {$ref: "#/components/schemas/Next"}
  RemoveBucketJob:
    type: object
    additionalProperties: false
    required: [kind, bucket]
    properties:
      kind: {enum: [bucket-remove]}
      bucket: {type: string}
      bypass_governance: {type: boolean, default: false}
  RemoveBucketReport:
    type: object
    required: [versions, bytes, began]
    properties:
      versions: {type: integer}
      bytes: {type: integer}
      began: {type: string, format: date-time, description: "The time to rewind to, to bring it back."}
  Job:
    type: object
    required: [id, request, by, state, interrupted, started, ended, step, estimated_download_bytes, result, error, reference]
    properties:
      id: {type: string}
      request: {$ref: "#/components/schemas/JobRequest"}
      by: {type: string, description: "token:NAME, or schedule, or automatic for the store's own repair."}
      interrupted: {type: boolean, description: "Whether its gateway stopped while it ran. It has then failed, or is pending."}
      state:
        enum: [running, pending, done, failed, cancelled]
        description: A pending job could not finish, but may yet take effect. It becomes done, with no result, or failed.
      started: {type: string, format: date-time}
      ended: {type: [string, "null"], format: date-time}
      step: {$ref: "#/components/schemas/Step"}
      estimated_download_bytes: {type: [integer, "null"], description: "From remote clouds."}
      result: {$ref: "#/components/schemas/JobResult"}
      error: {type: [string, "null"], description: "Why it failed, or is or was pending."}
      reference: {type: [string, "null"], description: "Of its entry in the audit log, if someone asked for it."}
  JobPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/Job"}}
      next: {$ref: "#/components/schemas/Next"}
  Step:
    type: object
    required: [name, done, total]
    properties:
      name: {type: string}
      done: {type: integer}
      total: {type: integer, description: "0 is unknown."}
  JobRequest:
    oneOf:
      - $ref: "#/components/schemas/ScrubJob"
      - $ref: "#/components/schemas/RepairJob"
      - $ref: "#/components/schemas/GcJob"
      - $ref: "#/components/schemas/RewindJob"
      - $ref: "#/components/schemas/ImportJob"
      - $ref: "#/components/schemas/RemoveBucketJob"
      - $ref: "#/components/schemas/ReplaceJob"
      - $ref: "#/components/schemas/MoveJob"
      - $ref: "#/components/schemas/RekeyJob"
      - $ref: "#/components/schemas/PublishJob"
      - $ref: "#/components/schemas/KeyJob"
  ScrubJob:
    type: object
    additionalProperties: false
    required: [kind]
    properties:
      kind: {enum: [scrub]}
      deep: {type: number, minimum: 0, maximum: 1, default: 0, description: "The part of the packs to read."}
      repair: {type: boolean, default: false}
  RepairJob:
    type: object
    additionalProperties: false
    required: [kind]
    properties:
      kind: {enum: [repair]}
  GcJob:
    type: object
    additionalProperties: false
    required: [kind]
    properties:
      kind: {enum: [gc]}
      grace: {type: [string, "null"], format: duration, description: "The schedule's, if left out."}
      purge: {type: boolean, default: false, description: "Ends history, and erases all that was deleted. The report's problems name what is left."}
      dry_run: {type: boolean, default: false}
  ReplaceJob:
    type: object
    additionalProperties: false
    required: [kind, cloud]
    properties:
      kind: {enum: [cloud-replace]}
      cloud: {type: string}
  MoveJob:
    type: object
    additionalProperties: false
    required: [kind, bucket, pool]
    properties:
      kind: {enum: [bucket-move]}
      bucket: {type: string}
      pool: {type: string}
      break_kits: {type: boolean, default: false, description: "Go on even if some kits could then not restore it."}
  RekeyJob:
    type: object
    additionalProperties: false
    required: [kind, bucket]
    properties:
      kind: {enum: [rekey]}
      bucket: {type: string}
      active: {type: boolean, default: false, description: "Whether stored objects get the new key too."}
  PublishJob:
    type: object
    additionalProperties: false
    required: [kind, bucket]
    properties:
      kind: {enum: [publish, unpublish]}
      bucket: {type: string}
  KeyJob:
    type: object
    additionalProperties: false
    required: [kind]
    properties:
      kind: {enum: [key-replace, key-retire]}
  JobResult:
    anyOf:
      - type: "null"
      - $ref: "#/components/schemas/ScrubReport"
      - $ref: "#/components/schemas/RepairReport"
      - $ref: "#/components/schemas/GcReport"
      - $ref: "#/components/schemas/RewindReport"
      - $ref: "#/components/schemas/ImportReport"
      - $ref: "#/components/schemas/RemoveBucketReport"
      - $ref: "#/components/schemas/ReplaceReport"
      - $ref: "#/components/schemas/MoveReport"
      - $ref: "#/components/schemas/RekeyReport"
      - $ref: "#/components/schemas/PublishReport"
      - $ref: "#/components/schemas/RetireReport"
  ScrubReport:
    type: object
    required: [packs, bytes_read, damaged_blobs, unrepaired_blobs, unchecked_clouds, lost_objects]
    properties:
      packs: {type: integer}
      bytes_read: {type: integer}
      damaged_blobs: {type: integer}
      unrepaired_blobs: {type: integer}
      unchecked_clouds: {type: array, items: {type: string}}
      lost_objects: {type: integer}
  RepairReport:
    type: object
    required: [rebuilt, missing]
    properties:
      rebuilt: {type: integer}
      missing: {type: integer, description: "Blobs that packs still lack, for any reason."}
  GcReport:
    type: object
    required: [live_bytes, dropped_packs, rewritten_packs, spared_packs, thinned_blocks, merged_blocks, download_bytes,
      reclaimed_bytes, deleted_bytes, waiting_bytes, waiting_until, locked_bytes, locked_until, expired_uploads, expired_versions,
      expired_bytes, problems]
    properties:
      live_bytes: {type: integer}
      dropped_packs: {type: integer}
      rewritten_packs: {type: integer}
      spared_packs: {type: integer}
      thinned_blocks: {type: integer, description: Blocks rewritten without their dead chunks. A dry run gives 0.}
      merged_blocks: {type: integer, description: "Blocks whose chunks another tenant's now serve. A dry run gives 0."}
      download_bytes: {type: integer}
      reclaimed_bytes: {type: integer}
      deleted_bytes: {type: integer}
      waiting_bytes: {type: integer}
      waiting_until: {type: [string, "null"], format: date-time, description: "When a collection may delete them all."}
      locked_bytes: {type: integer, description: "What nothing needs, and provider locks still hold."}
      locked_until: {type: [string, "null"], format: date-time, description: When the last of those locks ends.}
      expired_uploads: {type: integer}
      expired_versions: {type: integer, description: Deleted or overwritten versions that left history for good.}
      expired_bytes: {type: integer, description: The size of those versions.}
      problems: {type: array, items: {type: string}}
  ReplaceReport:
    type: object
    required: [copied, rebuilt, missing, warnings]
    properties:
      copied: {type: integer}
      rebuilt: {type: integer}
      missing: {type: integer}
      warnings: {type: array, items: {type: string}, description: "They name the kits that may give the old place."}
  MoveReport:
    type: object
    required: [objects, bytes]
    properties:
      objects: {type: integer}
      bytes: {type: integer}
  RekeyReport:
    type: object
    required: [key_version, rewrapped_roots, warnings, notes]
    properties:
      key_version: {type: integer}
      rewrapped_roots: {type: integer}
      notes: {type: array, items: {type: string}, description: "What a revoked kit keeps even after an active rekey, and what ends that."}
      warnings: {type: array, items: {type: string}}
  PublishReport:
    type: object
    required: [warnings, notes]
    properties:
      notes: {type: array, items: {type: string}, description: "What no rekey will take from a kit's holder, and what does."}
      warnings: {type: array, items: {type: string}}
  RetireReport:
    type: object
    required: [kits_to_issue, warnings, notes]
    properties:
      kits_to_issue: {type: array, items: {type: string}, description: "The users who lost a kit to it, and have none now."}
      notes: {type: array, items: {type: string}, description: "What provider locks keep of the old keys."}
      warnings: {type: array, items: {type: string}}
  LostObject:
    type: object
    required: [bucket, key, version_id, upload_id, removed]
    properties:
      bucket: {type: string}
      key: {type: string}
      version_id: {type: [string, "null"], description: "Set if it is an older version of the key."}
      upload_id: {type: [string, "null"], description: "Set if it is an open upload that has lost a part."}
      removed: {type: boolean, description: "Whether it has been deleted, and is only in history. It then does not count as lost."}
  LostObjectPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/LostObject"}}
      next: {$ref: "#/components/schemas/Next"}
