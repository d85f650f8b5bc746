paths:
  /v1/users:
    get:
      operationId: user.list
      summary: List the users by name
      parameters:
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/UserPage"}}}
    post:
      operationId: user.add
      summary: Add a user, and their tenant if it is new
      description: The name of a user who has been removed is a conflict.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewUser"}}}
      responses:
        "201":
          description: The user and their keys. The secret key is not shown again.
          content: {application/json: {schema: {$ref: "#/components/schemas/AddedUser"}}}
  /v1/users/{user}:
    get:
      operationId: user.get
      summary: Get a user
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
    delete:
      operationId: user.remove
      summary: Remove a user with their keys and kits, and hand over their buckets
      parameters:
        - $ref: "#/components/parameters/revision"
        - name: heir
          in: query
          description: The user, or root, who gets their buckets. Without one, a user who owns any is a conflict.
          schema: {type: string}
      responses:
        "200":
          description: What that took away.
          content: {application/json: {schema: {$ref: "#/components/schemas/Losses"}}}
  /v1/users/{user}/email:
    put:
      operationId: user.email.set
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Set a user's email address
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Email"}}}
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
    delete:
      operationId: user.email.clear
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Clear a user's email address
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
  /v1/users/{user}/attributes:
    post:
      operationId: user.attributes.change
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Give and take attributes, in one transaction
      description: Taking one that the user lacks is a conflict. A kit that holds one of those taken is revoked.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AttributeChange"}}}
      responses:
        "200":
          description: What that took away.
          content: {application/json: {schema: {$ref: "#/components/schemas/Losses"}}}
  /v1/users/{user}/keys:
    post:
      operationId: user.key.add
      parameters:
        - $ref: "#/components/parameters/revision"
      summary: Add a pair of S3 keys beside those that the user has
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewKey"}}}
      responses:
        "201":
          description: The pair. The secret key is not shown again.
          content: {application/json: {schema: {$ref: "#/components/schemas/KeyPair"}}}
  /v1/users/{user}/keys/{access_key}:
    delete:
      operationId: user.key.remove
      summary: Remove a pair of S3 keys
      responses:
        "204":
          description: The pair no longer works.
  /v1/users/{user}/kits:
    post:
      operationId: user.kit.issue
      summary: Make a restore kit of the user's present attributes
      description: >-
        This takes two steps. The kit is recorded, and then the published buckets are brought up to date. If the
        second step fails the kit stands, and the warnings say what it cannot open yet.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/NewKit"}}}
      responses:
        "201":
          description: The kit's keys, of which the server keeps no copy.
          content: {application/json: {schema: {$ref: "#/components/schemas/IssuedKit"}}}
  /v1/users/{user}/kits/{serial}:
    delete:
      operationId: user.kit.revoke
      summary: Shut one kit out of every later key
      responses:
        "200":
          description: What that took away.
          content: {application/json: {schema: {$ref: "#/components/schemas/Losses"}}}
  /v1/users/{user}/kit-files:
    post:
      operationId: user.kit.file
      summary: Issue a kit as a whole file, with the read-only credentials that this gateway's configuration gives for kits
      responses:
        "201":
          description: The kit, which is not shown again.
          content: {application/json: {schema: {$ref: "#/components/schemas/KitFile"}}}
  /v1/users/{user}/buckets:
    get:
      operationId: user.buckets
      summary: List the buckets on which a user has any right
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/BucketRightsPage"}}}
  /v1/users/{user}/departure:
    get:
      operationId: user.departure
      summary: Say what removing a user would do
      parameters:
        - {name: heir, in: query, description: "The user, or root, who would get their buckets.", schema: {type: string}}
      responses:
        "200":
          description: What it would do.
          content: {application/json: {schema: {$ref: "#/components/schemas/Departure"}}}
  /v1/users/{user}/attributes/preview:
    post:
      operationId: user.attributes.preview
      summary: Name the buckets on which a change to the attributes would leave a user less
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AttributeChange"}}}
      responses:
        "200":
          description: Those buckets.
          content: {application/json: {schema: {$ref: "#/components/schemas/AttributesPreview"}}}

schemas:
  KitFile:
    type: object
    required: [serial, text, warnings]
    properties:
      serial: {type: integer}
      text: {type: string}
      warnings: {type: array, items: {type: string}}
  BucketRights:
    type: object
    required: [bucket, reach]
    properties:
      bucket: {type: string}
      reach: {$ref: "#/components/schemas/Reach"}
  BucketRightsPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/BucketRights"}}
      next: {$ref: "#/components/schemas/Next"}
  Departure:
    type: object
    required: [owned, to_rekey, warnings]
    properties:
      owned: {type: array, items: {type: string}}
      to_rekey: {type: array, items: {type: string}, description: "Buckets whose present objects their kits would still open."}
      warnings: {type: array, items: {type: string}, description: "What they shared that stays open, and a quota that the heir would pass."}
  AttributesPreview:
    type: object
    required: [losing]
    properties:
      losing: {type: array, items: {type: string}}
  User:
    type: object
    required: [name, email, tenant, attributes, created, creates_buckets, access_keys, kits, revision]
    properties:
      name: {type: string}
      email: {type: [string, "null"]}
      tenant: {type: string}
      attributes: {type: array, items: {type: string}}
      created: {type: string, format: date-time}
      revision: {type: string}
      creates_buckets: {type: boolean, description: "False for a machine's user."}
      access_keys: {type: array, items: {$ref: "#/components/schemas/AccessKey"}}
      kits: {type: array, items: {$ref: "#/components/schemas/Kit"}}
  UserPage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/User"}}
      next: {$ref: "#/components/schemas/Next"}
      total: {$ref: "#/components/schemas/Total"}
  AccessKey:
    type: object
    required: [id, created, last_used]
    properties:
      last_used: {type: [string, "null"], format: date-time, description: "To the minute. A recovery forgets it."}
      id: {type: string}
      created: {type: string, format: date-time}
  Kit:
    type: object
    required: [serial, created, attributes]
    properties:
      serial: {type: integer}
      created: {type: string, format: date-time}
      attributes: {type: array, items: {type: string}, description: "Those that the user had when it was made."}
  NewUser:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name: {type: string, minLength: 1, maxLength: 128}
      email: {type: [string, "null"]}
      tenant: {type: [string, "null"], description: "If left out, a new one of the user's name. It is a conflict if there is or was such a tenant, or a policy names it."}
      attributes: {type: array, items: {type: string}}
      access_key: {type: [string, "null"], description: "Give both keys, or neither for random ones."}
      secret_key: {type: [string, "null"]}
  AddedUser:
    type: object
    required: [user, keys]
    properties:
      user: {$ref: "#/components/schemas/User"}
      keys: {$ref: "#/components/schemas/KeyPair"}
  NewKey:
    type: object
    additionalProperties: false
    properties:
      access_key: {type: [string, "null"], description: "Give both keys, or neither for random ones."}
      secret_key: {type: [string, "null"]}
  KeyPair:
    type: object
    required: [access_key, secret_key]
    properties:
      access_key: {type: string}
      secret_key: {type: string}
  Email:
    type: object
    additionalProperties: false
    required: [email]
    properties:
      email: {type: string}
  AttributeChange:
    type: object
    additionalProperties: false
    properties:
      give: {type: array, items: {type: string}}
      take: {type: array, items: {type: string}}
  Losses:
    type: object
    required: [rekeyed_buckets, revoked_kits, handed_over]
    properties:
      rekeyed_buckets: {type: array, items: {type: string}, description: "Their next write gets a new key."}
      revoked_kits: {type: array, items: {type: integer}, description: "They open no later key."}
      handed_over: {type: array, items: {type: string}, description: "The buckets that now have another owner."}
  NewKit:
    type: object
    additionalProperties: false
    properties:
      clouds:
        type: [array, "null"]
        items: {type: string}
        description: The clouds that the kit's file will name. Without them, a move takes the kit to have the fewest.
  IssuedKit:
    type: object
    required: [serial, keys, warnings]
    properties:
      serial: {type: integer}
      keys: {type: string, contentEncoding: base64}
      warnings: {type: array, items: {type: string}}
