"""Preregistration: freezing a study's plan, and holding the study to it.

`lock_file` stores what was planned: the lock and its amendments. `journal` stores what has happened
since: each reply, score, sheet and result. `since_lock` sets both against the study's folder, to
find what was lost or came late. `locking` makes a lock or an amendment, and `enforcement` stops a
run that departs from them.
"""
