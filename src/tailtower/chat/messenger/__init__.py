"""The optional model that understands plain language. Nothing of pydantic-ai loads until it is asked something."""

from tailtower.chat.messenger.model import Messenger, MessengerError

__all__ = ["Messenger", "MessengerError"]
