experiment:
  required: [items, answer]
  additionalProperties: false
  properties:
    kind: true
    items: {$ref: "#/$defs/text"}
    models: {$ref: "#/$defs/names"}
    prompts: {$ref: "#/$defs/names"}
    personas: {$ref: "#/$defs/names"}
    pool: {type: array, uniqueItems: true, items: {enum: [prompt, persona]}}
    temperatures:
      {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/temperature"}}
    repeats: {type: integer, minimum: 1, maximum: 1000000}
    counterbalance: {type: boolean}
    read_invalid: {type: boolean}
    show_question: {type: boolean}
    factors: {$ref: "#/$defs/names"}
    conversation: {enum: [each, one]}
    respondents:
      type: object
      required: [table, persona]
      additionalProperties: false
      properties:
        table: {$ref: "#/$defs/text"}
        persona: {$ref: "#/$defs/text"}
    answer: &answer
      type: [string, object]
      pattern: "^number$"
      description: "Write number, {choice: [A, B]} or {rating: [1, 7]}."
      minProperties: 1
      maxProperties: 1
      additionalProperties: false
      properties:
        choice: &choice
          type: array
          minItems: 2
          maxItems: 20
          items: {type: [string, integer], minLength: 1, maxLength: 100}
        rating: &rating
          type: array
          minItems: 2
          maxItems: 2
          items: {type: integer, minimum: -1000, maximum: 1000}
        codebook:
          type: object
          minProperties: 2
          maxProperties: 20
          propertyNames: {$ref: "#/$defs/name"}
          additionalProperties: {$ref: "#/$defs/text"}
        measures:
          type: object
          minProperties: 2
          maxProperties: 20
          propertyNames: {type: string, minLength: 1, maxLength: 100}
          additionalProperties:
            type: [string, object]
            pattern: "^number$"
            description: "Write number, {choice: [A, B]} or {rating: [1, 7]}."
            minProperties: 1
            maxProperties: 1
            additionalProperties: false
            properties: {choice: *choice, rating: *rating}
    then:
      type: object
      maxProperties: 50
      propertyNames: {$ref: "#/$defs/name"}
      additionalProperties:
        type: object
        required: [say]
        additionalProperties: false
        properties:
          say: {$ref: "#/$defs/text"}
          answer: *answer
    contrasts:
      type: object
      propertyNames: {$ref: "#/$defs/name"}
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          focal: {type: array, minItems: 1, items: {type: [string, number]}}
          reference: {type: array, minItems: 1, items: {type: [string, number]}}
          outcome: {type: [string, integer, array], minItems: 1, items: {type: [string, integer]}}
          against: {type: number}
          factor: {$ref: "#/$defs/text"}
          turn: {$ref: "#/$defs/text"}
          measure: {$ref: "#/$defs/text"}
          scale: {type: [string, integer]}
          where:
            type: object
            additionalProperties:
              {type: [string, number, array], minItems: 1, items: {type: [string, number]}}
          interaction:
            type: object
            minProperties: 2
            maxProperties: 3
            additionalProperties:
              {type: array, minItems: 2, maxItems: 2, items: {type: [string, number]}}
          trend:
            type: object
            minProperties: 1
            maxProperties: 1
            additionalProperties: {type: array, minItems: 3, items: {type: [string, number]}}
          direction: {$ref: "#/$defs/direction"}
          hypothesis: {type: string}
          exploratory: {type: boolean}
          smallest_effect: {$ref: "#/$defs/positive"}
# What can be planted in a simulated model.
simulated:
  survey:
    type: object
    additionalProperties: false
    properties:
      bias: {$ref: "#/$defs/logits"}
      item_sd: {type: number, minimum: 0}
      effect_sd: {type: number, minimum: 0}
      first_position: {type: number}
      unreadable: {$ref: "#/$defs/probability"}
      accuracy: {$ref: "#/$defs/probability"}
      indirect: {type: object, additionalProperties: {$ref: "#/$defs/probability"}}
      coder_errors: {$ref: "#/$defs/probability"}
      gives_in: {$ref: "#/$defs/probability"}
      trait_sd: {type: number, minimum: 0}
      acquiescence_sd: {type: number, minimum: 0}
