// Dresses a preview: its images, and its code, maths and diagrams with a published page's own scripts.

import { base64Encode } from "@bufbuild/protobuf/wire";

import { call } from "../api/client";
import { EditorService } from "../proto/mdbot/v1/editor_pb";
import { decoded, documentPath, root, urlOf } from "../shell/routes";

interface Libraries {
  hljs: unknown;
  katex: unknown;
  mermaid: unknown;
  mdbotDress: Record<"colour" | "typeset" | "draw", (library: unknown, element: HTMLElement) => unknown>;
}

const scripts = { hljs: "vendor/highlight", katex: "vendor/katex", mermaid: "vendor/mermaid", mdbotDress: "dress" };
const loading = new Map<string, Promise<unknown>>();

export const stylesheet = (name: string): HTMLLinkElement => Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${root}/_/page/${name}` });

async function library<Name extends keyof Libraries>(name: Name): Promise<Libraries[Name]> {
  if (!loading.has(name)) {
    const script = Object.assign(document.createElement("script"), { src: `${root}/_/page/${scripts[name]}.js` });
    loading.set(name, new Promise((onload, onerror) => document.head.appendChild(Object.assign(script, { onload, onerror }))));
    if (name === "katex") document.head.append(stylesheet("vendor/katex.css")); // fonts count only outside a shadow tree
  }
  await loading.get(name);
  return (globalThis as unknown as Libraries)[name];
}

const dressing =
  (way: keyof Libraries["mdbotDress"], name: keyof Libraries) =>
  async (element: HTMLElement): Promise<void> => {
    const [dress, loaded] = await Promise.all([library("mdbotDress"), library(name)]);
    await dress[way](loaded, element);
  };

function typeset(formula: HTMLElement): Promise<void> {
  const tree = formula.getRootNode();
  if (tree instanceof ShadowRoot && !tree.querySelector('link[href$="katex.css"]')) tree.prepend(stylesheet("vendor/katex.css"));
  return dressing("typeset", "katex")(formula);
}

const images = new Map<string, Promise<string>>();

/** An image needs the token, so it cannot be fetched by its element. */
async function fetchImage(path: string): Promise<string> {
  const { content, mimeType: type } = (await call(EditorService.method.openImage, { path })).image!;
  // Opened by itself, a blob's SVG would be a page of this origin.
  return type === "image/svg+xml" ? `data:${type};base64,${base64Encode(content)}` : URL.createObjectURL(new Blob([content as BlobPart], { type }));
}

async function show(image: HTMLImageElement): Promise<void> {
  const path = image.dataset.path!;
  if (!images.has(path)) images.set(path, fetchImage(path));
  image.src = await images.get(path)!.catch((error: unknown) => {
    images.delete(path);
    throw error;
  });
}

export function forgetImages(): void {
  for (const image of images.values()) image.then((url) => URL.revokeObjectURL(url), console.warn);
  images.clear();
}

/** Parses a passage, which the server has sanitised, without loading anything. */
export function parse(html: string): DocumentFragment {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  for (const image of content.querySelectorAll<HTMLImageElement>('img[src^="?image="]')) {
    image.dataset.path = new URLSearchParams(image.getAttribute("src")!).get("image")!;
    image.removeAttribute("src");
  }
  for (const link of content.querySelectorAll("a[href]")) {
    const [query = "", anchor] = link.getAttribute("href")!.split("#");
    const slug = query.startsWith("?") && new URLSearchParams(query).get("document");
    if (slug) link.setAttribute("href", urlOf(documentPath(slug, { anchor: decoded(anchor) })));
    else if (query) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  }
  for (const box of content.querySelectorAll("input")) box.ariaLabel = box.checked ? "Done" : "To do";
  for (const scrolling of content.querySelectorAll<HTMLElement>("pre, .wide")) scrolling.tabIndex = 0;
  return content;
}

const dressers: [selector: string, dress: (element: never) => Promise<void>][] = [
  ["img[data-path]", show],
  ["pre > code[class^=language-]", dressing("colour", "hljs")],
  [".math", typeset],
  ["pre.mermaid", dressing("draw", "mermaid")],
];

/** What cannot be dressed stays as its text. It lets the browser draw and take keys now and then. */
export function dress(passage: HTMLElement): void {
  for (const [selector, dressOne] of dressers) {
    void (async () => {
      let since = performance.now();
      for (const element of passage.querySelectorAll(selector)) {
        if (!passage.isConnected) return;
        await dressOne(element as never).catch(() => undefined);
        if (performance.now() - since > 6) since = await new Promise((resume) => setTimeout(() => resume(performance.now())));
      }
    })();
  }
}
