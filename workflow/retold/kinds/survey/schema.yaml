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
    answer:
      type: [string, object]
      pattern: "^number$"
      description: "Write number, {choice: [A, B]} or {rating: [1, 7]}."
      minProperties: 1
      maxProperties: 1
      additionalProperties: false
      properties:
        choice:
          type: array
          minItems: 2
          maxItems: 20
          items: {type: [string, integer], minLength: 1, maxLength: 100}
        rating:
          type: array
          minItems: 2
          maxItems: 2
          items: {type: integer, minimum: -1000, maximum: 1000}
    contrasts:
      type: object
      propertyNames: {$ref: "#/$defs/name"}
      additionalProperties:
        type: object
        required: [focal, reference]
        additionalProperties: false
        properties:
          focal: {type: array, minItems: 1, items: {type: [string, integer]}}
          reference: {type: array, minItems: 1, items: {type: [string, integer]}}
          outcome: {type: [string, integer, array], minItems: 1, items: {type: [string, integer]}}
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
