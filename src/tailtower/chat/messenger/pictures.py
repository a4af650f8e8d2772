"""The proposal to post an image file. An image cannot be masked, so a person decides."""

import os
import re

from tailtower.chat.office import PAGE, Talk
from tailtower.chat.reception import Reception
from tailtower.model.chat import Block, Code, line, note
from tailtower.model.errors import BadRequestError
from tailtower.model.language import t
from tailtower.model.plain import exact
from tailtower.model.session import Session

_WORD = re.compile(r"[^\s`'\"()<>\[\]*，。：（）]+")
_IMAGE_NAME = re.compile(r"(.+\.(?:png|jpe?g|gif|webp))[.,;:!?]*", re.IGNORECASE)


async def propose_picture(talk: Talk, reception: Reception, path: str | None, session: Session | None) -> None:
    office = talk.office
    if talk.room.platform == PAGE:
        raise BadRequestError(t("An image can be posted to a chat only.", "图片只能发到聊天里。"))
    if session and session.host:
        raise BadRequestError(
            t(
                f"An image cannot be masked, so none leaves {session.host}.",
                f"图片无法遮盖，因此不会离开 {session.host}。",
            )
        )
    if not path and session:
        words = _WORD.findall(await reception.looking.last_reply(session) or "")
        path = next((found[1] for found in map(_IMAGE_NAME.fullmatch, reversed(words)) if found), None)
    if not path:
        raise BadRequestError(
            t("Its last reply names no image. Give the path.", "它最近的回复没有提到图片，请给出路径。")
        )
    folder = session.cwd if session and session.cwd else ""
    picture = await office.actions.picture(path if path.startswith("~") else os.path.join(folder, path))

    async def post(confirming: Talk) -> None:
        if await office.actions.picture(picture.path) != picture:
            raise BadRequestError(
                t("The file has changed since, so it was not posted.", "文件此后已有变化，因此没有发送。")
            )
        await office.outbox.send_image(talk.room, picture.image.data, picture.image.media_type, talk.incoming)
        await confirming.say(note(t("✅ Posted", "✅ 已发送")))

    size = f"{len(picture.image.data) / 1000:,.1f} kB"
    what: list[Block] = [
        line(t(f"Post this image here, unmasked ({size}):", f"把这张图片原样发到这里，不做遮盖（{size}）：")),
        Code(exact(office.door().mask(picture.path))),
    ]
    await reception.proposals.stage(talk, what, post)
