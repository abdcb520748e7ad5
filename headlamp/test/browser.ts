import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Browser, chromium, Locator, Page, Route, WebSocket } from 'playwright-core';
import { expect } from 'vitest';
import { repository } from './host/site';

export function launchChromium(): Promise<Browser> {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const executablePath = names
    .flatMap(name => folders.map(folder => path.join(folder, name)))
    .find(existsSync);
  if (!executablePath) {
    throw new Error(
      `The browser tests need one of ${names.join(
        ', '
      )} on PATH. On Debian: apt-get install chromium`
    );
  }
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

export interface TabOptions {
  /** Default: the administrator. */
  user?: string;
  colorScheme?: 'light' | 'dark';
  width?: number;
}

/** One browser tab on Headlamp, with a record of what it did. */
export class Tab {
  readonly requests: string[] = [];
  readonly crashes: Error[] = [];
  readonly sockets: WebSocket[] = [];
  loads = 0;

  private constructor(readonly page: Page, private readonly origin: string) {
    page.on('request', request => this.requests.push(request.url()));
    page.on('websocket', socket => this.requests.push(socket.url()));
    page.on('websocket', socket => this.sockets.push(socket));
    page.on('pageerror', error => this.crashes.push(error));
    page.on('load', () => this.loads++);
  }

  static async create(
    browser: Browser,
    origin: string,
    { user, colorScheme, width = 1440 }: TabOptions = {}
  ): Promise<Tab> {
    const page = await browser.newPage({ viewport: { width, height: 1200 }, colorScheme });
    page.setDefaultTimeout(60_000);
    await page.route(`${origin}/icons/*`, serveIcons);
    await page.context().addCookies(user ? [{ name: 'user', value: user, url: origin }] : []);
    return new Tab(page, origin);
  }

  get main(): Locator {
    return this.page.locator('main');
  }

  get dialog(): Locator {
    return this.page.getByRole('dialog');
  }

  field(name: string): Locator {
    return this.dialog.getByRole('textbox', { name });
  }

  /** Gives the open dialog a reason, and sends it. */
  async confirm(action: string, reason: string): Promise<void> {
    await this.field('Reason').fill(reason);
    await this.dialog.getByRole('button', { name: action }).click();
    await this.dialog.waitFor({ state: 'detached' });
  }

  async load(route: string): Promise<void> {
    await this.page.goto(`${this.origin}/c/test/sluice/${route}`);
  }

  /** Goes to a page as the browser's Forward button would, which is much faster than a load. */
  async go(route: string): Promise<void> {
    await this.page.evaluate(path => {
      history.pushState({}, '', path);
      dispatchEvent(new PopStateEvent('popstate', { state: {} }));
    }, `/c/test/sluice/${route}`);
  }

  async sortBy(column: string): Promise<void> {
    await this.main.locator('thead').getByRole('button', { name: column, exact: true }).click();
  }

  /** Takes the one chosen namespace out of the filter. */
  async clearNamespaces(): Promise<void> {
    const filter = this.main.getByRole('combobox', { name: 'Namespaces' });
    await filter.press('Backspace');
    await filter.blur();
  }

  async choose(sidebarEntry: string): Promise<void> {
    await this.page.getByRole('navigation').getByText(sidebarEntry, { exact: true }).click();
  }

  async follow(link: string, within = this.main): Promise<void> {
    await within.getByRole('link', { name: link, exact: true }).first().click();
  }

  /** The table row that has a cell or link with exactly this text. */
  row(text: string): Locator {
    return this.main.locator('tr').filter({ has: this.page.getByText(text, { exact: true }) });
  }

  async search(text: string): Promise<void> {
    await this.main.getByRole('searchbox', { name: 'Search' }).fill(text);
  }

  /** Polls the first word of each row. */
  listed(): ReturnType<typeof expect.poll<string[]>> {
    const rows = this.main.locator('tbody tr');
    return expect.poll(async () =>
      (await rows.allInnerTexts()).map(it => it.split(/\s/)[0]).sort()
    );
  }

  /** The words that do not fit in their element, or in the window. */
  cutOff(): Promise<string[]> {
    return this.main.evaluate(main =>
      [...main.querySelectorAll<HTMLElement>('td, td *, section *')]
        .filter(
          it =>
            it.getBoundingClientRect().right > innerWidth ||
            (it.clientWidth > 0 && it.scrollWidth > it.clientWidth + 2)
        )
        .map(it => it.innerText)
        .filter(Boolean)
    );
  }

  gate(name: string): Locator {
    return this.main.getByRole('region', { name });
  }

  /** Saves a picture in headlamp/build/screenshots, for people to look at. */
  async screenshot(name: string): Promise<void> {
    await this.page.mouse.move(0, 0);
    const file = path.join(repository, 'headlamp/build/screenshots', `${name}.png`);
    await this.page.screenshot({ path: file, animations: 'disabled' });
  }
}

/** Polls an element's text, with white space folded; it is empty while there is no such element. */
export function textOf(locator: Locator): ReturnType<typeof expect.poll<string>> {
  return expect.poll(async () =>
    (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim()
  );
}

/** Answers as Iconify's API would, from the icons that come with the SDK. */
function serveIcons(route: Route): Promise<void> {
  const require = createRequire(import.meta.url);
  const names = new URL(route.request().url()).searchParams.get('icons')?.split(',') ?? [];
  const icons = names.flatMap(name => {
    try {
      return [[name, require(`@iconify/icons-mdi/${name}`).default]];
    } catch {
      return [];
    }
  });
  return route.fulfill({ json: { prefix: 'mdi', icons: Object.fromEntries(icons) } });
}
