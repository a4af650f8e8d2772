import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, messageOf } from "../api/client.ts";
import type { Session } from "../api/types.ts";
import { Icon } from "../ui/Icon.tsx";
import { OneLineForm } from "../ui/OneLineForm.tsx";
import { words } from "../words/index.ts";

const LONGEST_NICKNAME = 80;

export function Title({ session, onRenamed }: { session: Session; onRenamed: () => void }) {
  const t = words();
  const [mode, setMode] = useState<"untouched" | "editing" | "edited">("untouched");
  const [problem, setProblem] = useState<string | null>(null);
  const pencil = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (mode === "edited") pencil.current?.focus();
  }, [mode]);

  const close = () => {
    setMode("edited");
    setProblem(null);
  };
  const save = async (nickname: string) => {
    try {
      // The nickname shown may be masked: saving it back unchanged would store the mask.
      if (nickname !== (session.nickname ?? "")) await api.setNickname(session.id, nickname);
      onRenamed();
      close();
    } catch (error) {
      setProblem(messageOf(error));
    }
  };

  if (mode === "editing") {
    return (
      <div class="renaming">
        <OneLineForm
          label={t.nickname}
          action={t.save}
          initial={session.nickname ?? ""}
          maxLength={LONGEST_NICKNAME}
          onSubmit={save}
          onCancel={close}
        >
          <button type="button" class="button" onClick={close}>
            {t.cancel}
          </button>
        </OneLineForm>
        <p class="aside toned" data-tone="danger" role="alert">
          {problem}
        </p>
      </div>
    );
  }
  return (
    <>
      <h1 class="ellipsis" title={session.title ?? ""}>
        {session.title ?? t.untitled}
      </h1>
      <button
        ref={pencil}
        type="button"
        class="button"
        title={t.rename}
        aria-label={t.rename}
        onClick={() => setMode("editing")}
      >
        <Icon name="edit" />
      </button>
    </>
  );
}
