experiment:
  required: [actions, payoffs, rounds]
  additionalProperties: false
  properties:
    kind: true
    models: {$ref: "#/$defs/names"}
    prompts: {$ref: "#/$defs/names"}
    personas: {$ref: "#/$defs/names"}
    pool: {$ref: "#/$defs/pool"}
    temperatures:
      {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/temperature"}}
    actions:
      type: array
      minItems: 2
      maxItems: 20
      items: &action {type: [string, integer], minLength: 1, maxLength: 100}
    payoffs:
      type: array
      maxItems: 400
      items:
        type: array
        minItems: 4
        maxItems: 4
        prefixItems:
          - *action
          - *action
          - &points {type: number, minimum: -1000000000, maximum: 1000000000}
          - *points
    rounds: &round {type: integer, minimum: 1, maximum: 10000}
    games: {type: integer, minimum: 1, maximum: 10000}
    agents: {type: integer, minimum: 2, maximum: 1000}
    memory: {type: integer, minimum: 0}
    convention: {type: number, exclusiveMinimum: 0.5, maximum: 1}
    history: {$ref: "#/$defs/text"}
    no_history: {type: string}
    payoff_line: {$ref: "#/$defs/text"}
    counterbalance: {type: [boolean, array], uniqueItems: true, items: {enum: [order, labels]}}
    partners:
      type: object
      minProperties: 1
      maxProperties: 100
      propertyNames: {$ref: "#/$defs/name"}
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          plays: &actions {type: [array, string, integer], minItems: 1, items: *action}
          cycles: *actions
          copies: *action
          model: {$ref: "#/$defs/name"}
          prompt: {$ref: "#/$defs/name"}
    contrasts:
      type: object
      propertyNames: {$ref: "#/$defs/name"}
      additionalProperties:
        type: object
        required: [outcome]
        additionalProperties: false
        properties:
          outcome: *actions
          against: {type: [number, string], pattern: "^alone$", description: "Write a number, or alone."}
          factor: {enum: [partner, model, prompt, persona, round]}
          focal: &levels {type: array, minItems: 1, uniqueItems: true, items: {type: [string, integer]}}
          reference: *levels
          partners: *levels
          rounds:
            type: [array, object]
            minItems: 1
            items: *round
            required: [from]
            additionalProperties: false
            properties: {from: *round, to: *round}
          direction: {$ref: "#/$defs/direction"}
          hypothesis: {type: string}
          exploratory: {type: boolean}
          smallest_effect: {$ref: "#/$defs/positive"}
# What can be planted in a simulated model.
simulated:
  game:
    type: object
    additionalProperties: false
    properties:
      bias: {$ref: "#/$defs/logits"}
      later_bias: {$ref: "#/$defs/logits"}
      imitation: {type: number}
      game_sd: {type: number, minimum: 0}
      first_position: {type: number}
      unreadable: {$ref: "#/$defs/probability"}
