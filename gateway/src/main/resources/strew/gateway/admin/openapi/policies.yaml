paths:
  /v1/buckets/{bucket}/policy:
    get:
      operationId: policy.get
      summary: Get a bucket's policy
      responses:
        "200":
          description: The policy, in canonical form.
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
    put:
      operationId: policy.set
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Replace a bucket's policy
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
      responses:
        "200":
          description: >-
            It holds from the next request on. If a reader is shut out, the bucket's next write gets a new key.
          content: {application/json: {schema: {$ref: "#/components/schemas/PolicyChange"}}}
    delete:
      operationId: policy.clear
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Leave a bucket to its owner alone
      responses:
        "200":
          description: Who lost access.
          content: {application/json: {schema: {$ref: "#/components/schemas/PolicyChange"}}}
  /v1/buckets/{bucket}/policy/explain:
    get:
      operationId: policy.explain
      summary: Say whether a user has a right to a bucket, and why
      parameters:
        - {name: user, in: query, required: true, schema: {type: string}}
        - {name: right, in: query, required: true, schema: {type: string, enum: [read, write, own]}}
      responses:
        "200":
          description: The verdict.
          content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}
  /v1/buckets/{bucket}/policy/preview:
    post:
      operationId: policy.preview
      summary: Compare a draft with the present policy, and change nothing
      description: A read-only token may ask this.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
      responses:
        "200":
          description: A page of the users whom either policy admits, by name, and totals over all pages.
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}

schemas:
  Policy:
    description: >-
      Formulas such as `finance and (eu or 2 of (a, b, c))`. One that is null or left out admits only the owner and
      root. Neither right implies the other.
    type: object
    additionalProperties: false
    properties:
      read: {type: [string, "null"]}
      write: {type: [string, "null"]}
  PolicyChange:
    type: object
    required: [policy, lost_read, lost_write, still_admitted, complete, unheld_attributes]
    properties:
      policy: {$ref: "#/components/schemas/Policy"}
      lost_read: {type: array, items: {type: string}, description: "The users who can no longer read."}
      lost_write: {type: array, items: {type: string}, description: "The users who can no longer write."}
      complete: {type: boolean, description: "Whether every object's own ACL is counted."}
      still_admitted:
        {type: array, items: {type: string}, description: "Those whom only the S3 policy or an ACL now admits."}
      unheld_attributes: {type: array, items: {type: string}, description: "Those in the formulas that no user has."}
  Verdict:
    type: object
    required: [allowed, reason]
    properties:
      allowed: {type: boolean}
      reason: {type: string}
  Preview:
    type: object
    required: [policy, totals, losing, stranger, complete, unheld_attributes, items, next]
    properties:
      policy: {$ref: "#/components/schemas/Policy"}
      totals: {$ref: "#/components/schemas/Totals"}
      losing: {type: array, items: {$ref: "#/components/schemas/Standing"}, description: "The first 20 users who lose a right."}
      stranger: {$ref: "#/components/schemas/Reach"}
      complete: {type: boolean, description: "Whether every object's own ACL is counted."}
      unheld_attributes: {type: array, items: {type: string}, description: "Those in the formulas that no user has."}
      items: {type: array, items: {$ref: "#/components/schemas/Standing"}}
      next: {$ref: "#/components/schemas/Next"}
  Totals:
    type: object
    required: [readers, writers, gaining, losing]
    properties:
      readers: {type: integer}
      writers: {type: integer}
      gaining: {type: integer, description: "Users who gain either right."}
      losing: {type: integer, description: "Users who lose either right."}
  Standing:
    type: object
    required: [user, read, write, could_read, could_write, draft, present]
    properties:
      user: {type: string}
      read: {type: boolean, description: "Under the draft."}
      write: {type: boolean, description: "Under the draft."}
      could_read: {type: boolean, description: "Under the present policy."}
      could_write: {type: boolean, description: "Under the present policy."}
      draft: {$ref: "#/components/schemas/Reach"}
      present: {$ref: "#/components/schemas/Reach"}
  Reach:
    description: What a caller may do. With `some`, it depends on the object or on the request.
    type: object
    required: [read, write, list, by]
    properties:
      read: {enum: [none, some, all]}
      write: {enum: [none, some, all]}
      list: {enum: [none, some, all]}
      by: {type: array, items: {enum: [owner, formula, s3_policy, bucket_acl, object_acl, deny]}}
