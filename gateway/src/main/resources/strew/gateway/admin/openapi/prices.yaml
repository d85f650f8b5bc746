paths:
  /v1/prices:
    get:
      operationId: price.list
      summary: List the prices that have been entered
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/EnteredPricePage"}}}
  /v1/prices/{cloud}:
    put:
      operationId: price.set
      summary: Enter a cloud's prices, which the bill then uses in place of the price table's
      parameters:
        - $ref: "#/components/parameters/revision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Rates"}}}
      responses:
        "200":
          description: The prices.
          content: {application/json: {schema: {$ref: "#/components/schemas/EnteredPrice"}}}
    delete:
      operationId: price.clear
      summary: Go back to the price table's
      parameters:
        - $ref: "#/components/parameters/revision"
      responses:
        "204":
          description: They are cleared.

schemas:
  Rates:
    type: object
    additionalProperties: false
    description: In the price table's currency. What is left out is free.
    properties:
      storage: {type: number, minimum: 0, description: For a GiB and a month.}
      egress: {type: number, minimum: 0, description: For a GiB.}
      put: {type: number, minimum: 0, description: "For 1,000 writes or listings."}
      get: {type: number, minimum: 0, description: "For 1,000 reads."}
  EnteredPrice:
    type: object
    required: [cloud, rates, time, revision]
    properties:
      cloud: {type: string}
      rates: {$ref: "#/components/schemas/Rates"}
      time: {type: string, format: date-time}
      revision: {type: string, description: That of a cloud with no entered prices is none.}
  EnteredPricePage:
    type: object
    required: [items, next]
    properties:
      items: {type: array, items: {$ref: "#/components/schemas/EnteredPrice"}}
      next: {$ref: "#/components/schemas/Next"}
