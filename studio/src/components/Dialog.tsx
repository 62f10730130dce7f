import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";

interface Props {
  title: string;
  look?: "sheet" | "drawer" | "palette";
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser traps focus, and returns it on closing. */
export function Dialog({ title, look = "sheet", onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector("input")?.focus();
  }, []);
  const close = () => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      className={look}
      aria-label={title}
      onClose={onClose}
      onMouseDown={(event) => event.target === dialog.current && close()}
    >
      <div className="dialog-body">
        {look !== "palette" && (
          <header className="row spread">
            <h2>{title}</h2>
            <button type="button" className="icon-button" aria-label="Close" onClick={close}>
              <X />
            </button>
          </header>
        )}
        {children}
      </div>
    </dialog>
  );
}
