"""The earlier name of a function, until its callers have moved."""

from retold.workflow.readiness import refuse_unfit_materials

refuse_unfit_stories = refuse_unfit_materials
