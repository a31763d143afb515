experiment:
  additionalProperties: false
  properties:
    kind: true
    stories:
      type: array
      minItems: 1
      uniqueItems: true
      items: {type: [string, array], minItems: 2, items: {$ref: "#/$defs/text"}}
    models:
      type: array
      minItems: 1
      uniqueItems: true
      items: {type: [string, array], minItems: 2, items: {$ref: "#/$defs/name"}}
    prompts:
      type: array
      minItems: 1
      uniqueItems: true
      items: {type: [string, array], minItems: 2, items: {$ref: "#/$defs/name"}}
    checked_by_hand: {type: array, items: {$ref: "#/$defs/text"}}
    strip_wrappers: {type: boolean}
    personas: {$ref: "#/$defs/names"}
    pool: {type: array, uniqueItems: true, items: {enum: [prompt, persona]}}
    temperatures:
      {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/temperature"}}
    chains: {type: integer, minimum: 1, maximum: 1000000}
    steps: {type: integer, minimum: 1, maximum: 10000}
    agents:
      type: [integer, array]
      minItems: 1
      items:
        type: object
        additionalProperties: false
        properties:
          count: {type: integer, minimum: 1}
          name: {$ref: "#/$defs/text"}
          model: {$ref: "#/$defs/name"}
          persona: {$ref: "#/$defs/name"}
    network: {type: [string, array], minItems: 1, items: {$ref: "#/$defs/text"}}
    first_prompt: {$ref: "#/$defs/name"}
    separator: {type: string}
    measures: {$ref: "#/$defs/names"}
    contrasts:
      type: object
      propertyNames: {$ref: "#/$defs/name"}
      additionalProperties:
        type: object
        if: {anyOf: [{required: [measure]}, {required: [contrast]}]}
        then:
          additionalProperties: false
          properties:
            measure: {$ref: "#/$defs/name"}
            contrast: {$ref: "#/$defs/name"}
            focal: &level {type: [string, number, array], minItems: 1, maxItems: 1}
            reference: *level
            from_step: {type: integer, minimum: 0}
            to_step: {type: integer, minimum: 1}
            direction: {$ref: "#/$defs/direction"}
            hypothesis: {type: string}
            exploratory: {type: boolean}
            smallest_effect: {$ref: "#/$defs/positive"}
        else:
          required: [focal, reference]
          additionalProperties: false
          properties:
            focal: {$ref: "#/$defs/tags"}
            reference: {$ref: "#/$defs/tags"}
            alongside:
              type: array
              items: {type: [string, array], minItems: 1, items: {$ref: "#/$defs/text"}}
            direction: {$ref: "#/$defs/direction"}
            hypothesis: {type: string}
            exploratory: {type: boolean}
            smallest_effect: {type: number, exclusiveMinimum: 0, maximum: 1}
            overlap: {enum: [focal, reference, both, neither]}
# What can be planted in a simulated model.
simulated:
  retention: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.5}
  survival: {$ref: "#/$defs/probability", default: 0.95}
  bias: {$ref: "#/$defs/logits"}
  prompt_bias: {type: object, additionalProperties: {$ref: "#/$defs/logits"}}
  proposition_sd: {type: number, minimum: 0, default: 0.0}
  chain_sd: {type: number, minimum: 0, default: 0.3}
  resolve_negative: {$ref: "#/$defs/probability", default: 0.2}
  resolve_positive: {$ref: "#/$defs/probability", default: 0.2}
