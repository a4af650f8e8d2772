// The stand-in for the server has to be there before the page starts.
import "./standIn.ts";
import "../main.tsx";
import { render } from "preact";
import { progress } from "./player.ts";
import { playing, unloadable } from "./standIn.ts";
import { siteWords } from "./words.ts";
import "./site.css";

const INSTALL_URL: string | undefined = import.meta.env.VITE_INSTALL_URL;

function Caption() {
  const s = siteWords();
  if (unloadable.value) return <p role="alert">{s.unloadable}</p>;
  return (
    <>
      <span class="played" style={{ scale: `${Math.min(progress.value, 1)} 1` }} />
      <p class="ellipsis">
        <span class="at-length">{s.about}</span>
        <span class="in-brief">{s.aboutBriefly}</span>{" "}
        {INSTALL_URL ? (
          <a href={INSTALL_URL}>{s.install}</a>
        ) : (
          <>
            {s.inClone} <code>uv run tailtower</code>
          </>
        )}
        <span class="at-length">
          {" · "}
          <a href="licences.txt">{s.licences}</a>
        </span>
      </p>
      <button type="button" class="push" title={s.again} onClick={async () => (await playing)?.again()}>
        <span aria-hidden="true">↺ </span>
        <span class="at-length">{s.again}</span>
      </button>
    </>
  );
}

const footer = document.body.appendChild(document.createElement("footer"));
footer.className = "site-line row";
render(<Caption />, footer);
