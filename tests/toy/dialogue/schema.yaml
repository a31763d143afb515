experiment:
  required: [prompts, conversations, rounds]
  additionalProperties: false
  properties:
    kind: true
    models: {$ref: "#/$defs/names"}
    prompts: {$ref: "#/$defs/names"}
    pool: {$ref: "#/$defs/pool"}
    conversations: {$ref: "#/$defs/count"}
    rounds: {$ref: "#/$defs/count"}
    agreement: {$ref: "#/$defs/hypothesis"}
