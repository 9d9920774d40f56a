"""`apply_chat_template`. Start with conversation.py.

sandbox.py runs the template, within budget.py. marks.py and ids.py keep a message from forging a
special token. turns.py and replies.py find what the assistant wrote.
"""
