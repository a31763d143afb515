$schema: https://json-schema.org/draft/2020-12/schema
title: A retold study. config/README.md describes every key.
type: object
required: [models, experiments]
additionalProperties: false
properties:
  name: {type: string, minLength: 1}
  description: {type: string}
  third_party: {type: string}
  seed: {type: integer, minimum: 0}
  budget: {type: [number, "null"], minimum: 0}
  offline: {type: boolean}
  draw_anew: {type: boolean}
  keep_replies: {type: boolean}
  tour: {type: boolean}
  shard_size: {type: integer, minimum: 1}
  labels: {type: object, additionalProperties: {$ref: "#/$defs/text"}}
  models:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/backend"}
  prompts:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/text"}
  personas:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {type: string}
  coder: {$ref: "#/$defs/coder"}
  measures:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/measure"}
  recorded_coders:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      required: [model]
      additionalProperties: false
      properties:
        model: {type: string}
        codes: {$ref: "#/$defs/text"}
        counts: {$ref: "#/$defs/text"}
        column: {$ref: "#/$defs/text"}
        human: {type: boolean}
  analysis:
    type: object
    additionalProperties: false
    properties:
      engine: {enum: [auto, lme4, statsmodels]}
      methods: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/method"}}
      primary_method: {$ref: "#/$defs/method"}
      primary_coder: {$ref: "#/$defs/text"}
      decisions: {anyOf: [{type: integer, minimum: 20}, {const: as_advised}]}
      covariates: {type: array, uniqueItems: true, items: {$ref: "#/$defs/text"}}
      alpha: {type: number, exclusiveMinimum: 0, maximum: 0.5}
      resamples: {type: integer, minimum: 199, maximum: 1000000}
  experiments:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/kind"}

# `kind`, `backend`, `coder` and `measure` are added to these from the schema in each one's own folder.
$defs:
  text: {type: string, minLength: 1}
  name:
    type: string
    pattern: "^\\w[\\w.-]{0,63}$"
    description: Use up to 64 letters, digits, dots, dashes and underscores.
  names: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  tags: {type: array, minItems: 1, items: {$ref: "#/$defs/text"}}
  method: {enum: [paper, chains, propositions, glmm, stories, adjusted]}
  count: {type: integer, minimum: 1}
  positive: {type: number, exclusiveMinimum: 0}
  probability: {type: number, minimum: 0, maximum: 1}
  temperature: {type: number, minimum: 0, maximum: 5}
  logits: {type: object, additionalProperties: {type: number}}
  direction: {enum: [greater, less, two_sided]}
  hypothesis:
    type: object
    additionalProperties: false
    properties:
      direction: {$ref: "#/$defs/direction"}
      hypothesis: {type: string}
      exploratory: {type: boolean}
      smallest_effect: {$ref: "#/$defs/positive"}
  pool: {type: array, uniqueItems: true, items: {enum: [prompt, persona]}}
