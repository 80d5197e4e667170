// @ts-check
// Evaluates to how the open page is laid out.
(() => {
  /** @type {(selector: string) => Element[]} */
  const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
  /** @type {(element: Element) => DOMRect} */
  const box = (element) => element.getBoundingClientRect();
  const card = "article, .totals > div, .notices";

  /** @param {string} colour as rgb(r, g, b) */
  function luminance(colour) {
    const [r, g, b] = (colour.match(/[\d.]+/g) ?? []).map((v) => +v / 255).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  }
  /** @type {(element: Element) => string} */
  const behind = (e) => {
    const own = getComputedStyle(e).backgroundColor;
    return own === "rgba(0, 0, 0, 0)" && e.parentElement ? behind(e.parentElement) : own;
  };
  /** @type {(a: string, b: string) => number} as WCAG has it */
  const contrast = (a, b) => (Math.max(luminance(a), luminance(b)) + 0.05) / (Math.min(luminance(a), luminance(b)) + 0.05);
  const texts = all("body :not([aria-hidden])").filter((e) => [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.textContent?.trim()));
  const faint = [
    ...texts.filter((e) => contrast(getComputedStyle(e).color, behind(e)) < 4.5),
    ...all(".bar :is(.spent, .idle)").filter((e) => contrast(behind(e), behind(e.closest("article") ?? e)) < 3),
  ];

  return {
    text: document.body.innerText.replace(/\s+/g, " "),
    background: getComputedStyle(document.body).backgroundColor,
    sticksOut: all(`:is(${card}) *`).filter((e) => box(e).right > box(e.closest(card) ?? e).right).map((e) => e.outerHTML.slice(0, 80)),
    overflows: all(".readout").filter((e) => e.scrollHeight > e.clientHeight).map((e) => e.textContent),
    faint: faint.map((e) => e.outerHTML.slice(0, 80)),
    width: document.documentElement.scrollWidth,
    fills: all(".fill").map((e) => box(e).width / box(e.parentElement ?? e).width),
    columns: all(".bar").map((e) => box(e).height),
    notices: all(".notices b:first-of-type").map((e) => ({ title: e.textContent, bottom: box(e).bottom })),
    injected: document.querySelectorAll("script, img").length,
  };
})();
