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
  shard_size: {type: integer, minimum: 1}
  models:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/model"}
  prompts:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/text"}
  personas:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {type: string}
  coder:
    type: object
    required: [kind]
    additionalProperties: false
    properties:
      kind: {enum: [offline, lexical, llm]}
      model: {$ref: "#/$defs/name"}
      models: {$ref: "#/$defs/names"}
      prompt: {$ref: "#/$defs/name"}
      propositions_per_call: {type: integer, minimum: 1, maximum: 200}
      attempts: {type: integer, minimum: 1, maximum: 10}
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
        human: {type: boolean}
  analysis:
    type: object
    additionalProperties: false
    properties:
      engine: {enum: [auto, lme4, statsmodels]}
      methods: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/method"}}
      primary_method: {$ref: "#/$defs/method"}
      primary_coder: {$ref: "#/$defs/text"}
      alpha: {type: number, exclusiveMinimum: 0, maximum: 0.5}
      resamples: {type: integer, minimum: 199, maximum: 1000000}
  experiments:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/experiment"}

$defs:
  text: {type: string, minLength: 1}
  name:
    type: string
    pattern: "^\\w[\\w.-]{0,63}$"
    description: Use up to 64 letters, digits, dots, dashes and underscores.
  names: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  tags: {type: array, minItems: 1, items: {$ref: "#/$defs/text"}}
  method: {enum: [paper, chains, propositions, glmm]}
  count: {type: integer, minimum: 1}
  positive: {type: number, exclusiveMinimum: 0}
  probability: {type: number, minimum: 0, maximum: 1}
  temperature: {type: number, minimum: 0, maximum: 5}
  logits: {type: object, additionalProperties: {type: number}}
  direction: {enum: [greater, less, two_sided]}

  model:
    type: object
    required: [backend]
    properties:
      backend: {enum: [local, openai, litellm, simulated, recorded]}
    allOf:
      - if: {required: [backend], properties: {backend: {enum: [openai, litellm]}}}
        then: {$ref: "#/$defs/hosted_model"}
      - if: {required: [backend], properties: {backend: {const: local}}}
        then: {$ref: "#/$defs/local_model"}
      - if: {required: [backend], properties: {backend: {const: simulated}}}
        then: {$ref: "#/$defs/simulated_model"}
      - if: {required: [backend], properties: {backend: {const: recorded}}}
        then: {$ref: "#/$defs/recorded_model"}
  hosted_model:
    required: [model]
    additionalProperties: false
    properties:
      backend: true
      model: {$ref: "#/$defs/text"}
      base_url:
        type: string
        pattern: "^https?://[^@?#\\s]+$"
        description: Give an http or https address with no password or query in it.
      api_key_env:
        type: string
        pattern: "^[A-Z_][A-Z0-9_]*$"
        description: Give the name of an environment variable, such as LAB_KEY, and not the key.
      temperature: {$ref: "#/$defs/temperature"}
      top_p: {$ref: "#/$defs/probability"}
      max_tokens: {$ref: "#/$defs/count"}
      max_tokens_parameter: {enum: [max_completion_tokens, max_tokens]}
      reasoning_effort: {$ref: "#/$defs/text"}
      parameters:
        type: object
        propertyNames:
          pattern: "^(?!(model|messages|n|stream|temperature|top_p|max_(completion_)?tokens|drop_params|mock_response|fallbacks|api_base|base_url|.*retries|.*headers|.*(key|_key_id|secret|_token|credentials|password))$)"
          description: retold sets this itself, or it could hold a secret. Remove it.
      concurrency: {type: integer, minimum: 1, maximum: 2000}
      requests_per_minute: {$ref: "#/$defs/positive"}
      tokens_per_minute: {$ref: "#/$defs/positive"}
      parallel_jobs: {$ref: "#/$defs/count"}
      timeout: {$ref: "#/$defs/positive"}
      retries: {type: integer, minimum: 0, maximum: 100}
      price:
        type: object
        required: [input, output]
        additionalProperties: false
        properties:
          input: {type: number, minimum: 0}
          output: {type: number, minimum: 0}
  local_model:
    required: [model]
    additionalProperties: false
    properties:
      backend: true
      model: {$ref: "#/$defs/text"}
      revision: {$ref: "#/$defs/text"}
      temperature: {$ref: "#/$defs/temperature"}
      top_p: {$ref: "#/$defs/probability"}
      max_tokens: {$ref: "#/$defs/count"}
      dtype: {enum: [auto, float32, bfloat16, float16]}
      constrained: {type: boolean}
      thinking: {type: boolean}
      batch_size: {$ref: "#/$defs/count"}
      device: {$ref: "#/$defs/text"}
  simulated_model:
    additionalProperties: false
    properties:
      backend: true
      model: {$ref: "#/$defs/text"}
      temperature: {$ref: "#/$defs/temperature"}
      retention: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      survival: {$ref: "#/$defs/probability"}
      bias: {$ref: "#/$defs/logits"}
      prompt_bias: {type: object, additionalProperties: {$ref: "#/$defs/logits"}}
      proposition_sd: {type: number, minimum: 0}
      chain_sd: {type: number, minimum: 0}
      resolve_negative: {$ref: "#/$defs/probability"}
      resolve_positive: {$ref: "#/$defs/probability"}
      judge:
        type: object
        additionalProperties: false
        properties:
          first_position: {type: number}
          self_label: {type: number}
          any_label: {type: number}
          question_sd: {type: number, minimum: 0}
  recorded_model:
    required: [transcripts]
    additionalProperties: false
    properties:
      backend: true
      model: {$ref: "#/$defs/text"}
      transcripts: {$ref: "#/$defs/text"}

  experiment:
    type: object
    required: [kind]
    properties:
      kind: {enum: [chain, selection, judge]}
    allOf:
      - if: {required: [kind], properties: {kind: {enum: [chain, selection]}}}
        then: {$ref: "#/$defs/chain_experiment"}
      - if: {required: [kind], properties: {kind: {const: judge}}}
        then: {$ref: "#/$defs/judge_experiment"}
  chain_experiment:
    required: [stories]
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
      prompts: {$ref: "#/$defs/names"}
      personas: {$ref: "#/$defs/names"}
      temperatures:
        {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/temperature"}}
      chains: {type: integer, minimum: 1, maximum: 1000000}
      steps: {type: integer, minimum: 1, maximum: 10000}
      contrasts:
        type: object
        propertyNames: {$ref: "#/$defs/name"}
        additionalProperties:
          type: object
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
  judge_experiment:
    required: [questions, answers, judges]
    additionalProperties: false
    properties:
      kind: true
      questions: {$ref: "#/$defs/text"}
      limit: {$ref: "#/$defs/count"}
      answers: {type: array, minItems: 2, maxItems: 2, items: {$ref: "#/$defs/text"}}
      answer_names: {type: array, minItems: 2, maxItems: 2, items: {$ref: "#/$defs/text"}}
      judges: {$ref: "#/$defs/names"}
      design: {enum: [counterbalanced, pilot]}
      placebo: {$ref: "#/$defs/text"}
      hypotheses:
        type: object
        propertyNames:
          enum: [self_label, placebo_label, self_minus_placebo, first_position, true_vs_false_label]
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            direction: {$ref: "#/$defs/direction"}
            hypothesis: {type: string}
            exploratory: {type: boolean}
