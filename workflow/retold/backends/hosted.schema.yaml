# There are no defaults: what the config leaves out is not sent.
required: [model]
additionalProperties: false
properties:
  backend: true
  model: {$ref: "#/$defs/text"}
  base_url:
    type: string
    pattern: "^https?://[^@?#\\s]+$"
    description: >-
      Give an http or https address with no password or query in it. For Azure, end it at
      .azure.com, and give its api-version as parameters.api_version.
  moved_to:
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
  probabilities: {type: boolean}
  seed_per_call: {type: boolean}
  parameters:
    type: object
    propertyNames:
      pattern: "^(?!(model|messages|n|stream|temperature|top_p|max_(completion_)?tokens|drop_params|mock_response|fallbacks|api_base|base_url|.*retries|.*headers|.*(key|_key_id|secret|_token|credentials|password))$)"
      description: retold sets this itself, or it could hold a secret. Remove it.
  batch: {type: boolean}
  batch_deployment: {$ref: "#/$defs/text"}
  flex: {type: boolean}
  stop_early: {type: boolean}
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
