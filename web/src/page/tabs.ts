/** The ARIA tabs pattern. `onSelect` gets the id of the panel that is now shown. */
export function setUpTabs(onSelect: (panel: string) => void): void {
  const tabs = [...document.querySelectorAll<HTMLElement>('[role="tab"]')];
  const panelOf = (tab: HTMLElement) => tab.getAttribute("aria-controls") ?? "";

  function select(chosen: HTMLElement): void {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      document.getElementById(panelOf(tab))?.toggleAttribute("hidden", tab !== chosen);
    }
    onSelect(panelOf(chosen));
  }

  tabs.forEach((tab, place) => {
    const targets: Record<string, number> = {
      ArrowLeft: place - 1,
      ArrowRight: (place + 1) % tabs.length,
      Home: 0,
      End: -1,
    };
    document.getElementById(panelOf(tab))?.setAttribute("tabindex", "0");
    tab.addEventListener("click", () => select(tab));
    tab.addEventListener("keydown", (event) => {
      const target = targets[event.key];
      const next = target === undefined ? undefined : tabs.at(target);
      if (!next) return;
      event.preventDefault();
      select(next);
      next.focus();
    });
    if (place === 0) select(tab);
  });
}
