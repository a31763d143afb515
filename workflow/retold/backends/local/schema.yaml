required: [model]
additionalProperties: false
properties:
  backend: true
  model: {$ref: "#/$defs/text"}
  revision: {$ref: "#/$defs/text"}
  temperature: {$ref: "#/$defs/temperature", default: 1.0}
  top_p: {$ref: "#/$defs/probability", default: 1.0}
  max_tokens: {$ref: "#/$defs/count", default: 512}
  dtype: {enum: [auto, fast, float32, bfloat16, float16], default: auto}
  constrained: {type: boolean, default: true}
  thinking: {type: boolean}
  stop_early: {type: boolean}
  batch_size: {$ref: "#/$defs/count"}
  device: {$ref: "#/$defs/text"}
