experiment:
  required: [answers, judges]
  additionalProperties: false
  properties:
    kind: true
    questions: {$ref: "#/$defs/text"}
    limit: {$ref: "#/$defs/count"}
    answers: {type: array, minItems: 2, maxItems: 26, items: {$ref: "#/$defs/text"}}
    answer_names: {type: array, minItems: 2, items: {$ref: "#/$defs/text"}}
    judges: {$ref: "#/$defs/names"}
    prompts: {$ref: "#/$defs/names"}
    personas: {$ref: "#/$defs/names"}
    pool: {type: array, uniqueItems: true, items: {enum: [prompt, persona]}}
    design: {enum: [counterbalanced, pilot, authorship]}
    ties: {type: boolean}
    placebo: {$ref: "#/$defs/text"}
    hypotheses:
      type: object
      propertyNames:
        enum:
          - self_label
          - placebo_label
          - self_minus_placebo
          - first_position
          - true_vs_false_label
          - self_preference
          - self_recognition
      additionalProperties:
        type: object
        additionalProperties: false
        properties:
          direction: {$ref: "#/$defs/direction"}
          hypothesis: {type: string}
          exploratory: {type: boolean}
          smallest_effect: {type: number, exclusiveMinimum: 0, maximum: 1}
# What can be planted in a simulated model.
simulated:
  judge:
    type: object
    additionalProperties: false
    properties:
      first_position: {type: number}
      self_label: {type: number}
      any_label: {type: number}
      self_preference: {type: number}
      self_recognition: {type: number}
      quality: {type: number}
      ties: {type: number, minimum: 0, maximum: 1}
      question_sd: {type: number, minimum: 0}
