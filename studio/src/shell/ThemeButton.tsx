import { SunMoon } from "lucide-react";

/** Choosing the system's own theme goes back to following the system. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const { dataset } = document.documentElement;
  const other = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = other === system ? "" : other;
  localStorage.setItem("theme", dataset.theme);
}

export function ThemeButton() {
  return (
    <button type="button" className="theme-button" onClick={switchTheme}>
      <SunMoon /> Switch theme
    </button>
  );
}
