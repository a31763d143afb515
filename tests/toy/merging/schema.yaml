experiment:
  required: [opening, prompts, chains, steps]
  additionalProperties: false
  properties:
    kind: true
    models: {$ref: "#/$defs/names"}
    prompts: {$ref: "#/$defs/names"}
    pool: {$ref: "#/$defs/pool"}
    opening: {$ref: "#/$defs/text"}
    chains: {$ref: "#/$defs/count"}
    steps: {$ref: "#/$defs/count"}
    cheerful: {$ref: "#/$defs/hypothesis"}
