// The page of --emit html, as its reader meets it. `.ci/checks/browser` runs this.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, afterEach, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const GRADIENT = "examples/shaders/gradient.spvasm";
const SWITCH = `fn @first(%n: i32) -> i32 { return %n }
fn @second(%n: i32) -> i32 {
  %twice = imul %n, 2
  switch %twice {
  case 1:
    return 10
  default:
    exit
  }
  return %twice
}`;

const work = fs.mkdtempSync(path.join(os.tmpdir(), "explorer-"));
const problems = [];
let browser, page;

before(async () => {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync"],
  });
  page = await browser.newPage({ viewport: { width: 1100, height: 528 } });
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
});
afterEach(() => assert.deepEqual(problems.splice(0), []));
after(async () => {
  await browser?.close();
  fs.rmSync(work, { recursive: true });
});

const spv2ir = (...args) => execFileSync(process.env.SPV2IR, args, { encoding: "utf8" });

async function open(...args) {
  const file = path.join(work, "page.html");
  spv2ir("-o", file, ...args);
  await page.goto(pathToFileURL(file).href);
}

function write(name, text) {
  fs.writeFileSync(path.join(work, name), text);
  return path.join(work, name);
}

const line = (pane, hasText) => page.locator(`#${pane} .line:not(.removed)`, { hasText }).last();
const choose = (pane, text) => line(pane, text).locator(".op").first().click();
const texts = (selector) => page.locator(selector).allTextContents();
const ops = (selector) => texts(`${selector} .op`);

test("the IR is that of --print", async () => {
  await open(GRADIENT);
  const printed = spv2ir("--print", GRADIENT).trimEnd().split("\n");
  assert.deepEqual(await texts("#ir .line"), printed.map((it) => it.trim()));
  assert.ok(await page.locator("#steps").isHidden());
});

test("choosing a line marks its counterpart, from either side", async () => {
  await open(GRADIENT);
  await choose("spirv", "OpImageSampleImplicitLod");
  assert.deepEqual(await ops("#ir .marked"), ["tex_sample"]);
  await choose("ir", "store");
  assert.deepEqual(await ops("#spirv .marked"), ["OpStore"]);
  await choose("ir", "var @picture");
  assert.match((await texts("#spirv .marked")).join(), /^%picture = OpVariable/);
  await choose("spirv", "OpCapability");
  assert.deepEqual(await texts("#ir .marked"), []);
});

test("a value links to its definition", async () => {
  await open(GRADIENT);
  await line("ir", "fmul").getByText("%texel").click();
  assert.deepEqual(await ops("#ir .chosen"), ["tex_sample"]);
  await line("spirv", "OpStore").getByText("%color").click();
  assert.match((await texts("#spirv .chosen")).join(), /^%color = OpVariable/);
  await open(write("switch.ir", SWITCH));
  await line("ir", "imul").getByText("%n").click();
  assert.match((await texts("#ir .chosen")).join(), /^fn @second/);
});

test("constructs fold, and open for a line that is marked", async () => {
  await open(GRADIENT);
  await line("ir", /^if /).getByRole("button").click();
  assert.ok(await line("ir", "discard").isHidden());
  assert.ok(await line("ir", "fmul").isVisible());
  await choose("spirv", "OpKill");
  assert.ok(await line("ir", "discard").isVisible());
  await open(write("switch.ir", SWITCH));
  assert.ok(await page.locator("#spirv").isHidden());
  await line("ir", "case 1").getByRole("button").click();
  assert.ok(await line("ir", "return i32 10").isHidden());
  assert.ok(await line("ir", "default").isVisible());
  await line("ir", /^switch /).getByRole("button").click();
  assert.ok(await line("ir", "default").isHidden());
});

test("the reader steps through the passes, and sees what each changes", async () => {
  const code = "fn @f(%x: i32) -> i32 export=\"f\" {\n %dead = imul %x, %x\n %sum = iadd i32 2, i32 3\n return %sum }";
  await open("--passes", "fold-constants,dead-code", write("steps.ir", code));
  assert.deepEqual(await texts("#step option"), ["1 of 3: input", "2 of 3: fold-constants", "3 of 3: dead-code"]);
  assert.match((await texts("#ir .removed")).join(), /imul/);
  await page.click("#previous");
  assert.deepEqual(await texts("#ir .added"), ["return i32 5"]);
  await page.keyboard.press("ArrowLeft");
  assert.ok(await line("ir", "iadd").isVisible());
  assert.ok(await page.locator("#previous").isDisabled());
  await open("-O", write("steps.ir", code));
  assert.deepEqual(await ops("#ir .line"), ["spv2ir", "module", "fn", "return"]);
});

test("markup in a name stays text", async () => {
  const name = "</script></pre><img src=x onerror=console.log(1)><!--&lt;{{script}}";
  const source = fs.readFileSync(GRADIENT, "utf8").replace('"texel"', `"${name}"`);
  await open(write("<b>&amp;.spvasm", source));
  assert.equal(await page.locator("h1").textContent(), "<b>&amp;.spvasm");
  assert.equal(await page.locator("img, b").count(), 0);
  assert.ok(await line("spirv", `"${name}"`).isVisible());
  await line("ir", "fmul").getByText(`%"${name}"`).click();
  assert.deepEqual(await ops("#ir .chosen"), ["tex_sample"]);
});

test("the keyboard moves the choice", async () => {
  await open(GRADIENT);
  await choose("spirv", "OpReturn");
  await page.keyboard.press("ArrowUp");
  assert.deepEqual(await ops("#ir .marked"), ["store"]);
  if (process.env.SCREENSHOT) {
    await choose("spirv", "OpVectorTimesScalar");
    await page.locator("#spirv .code").evaluate((code) => code.scrollTo(0, code.scrollHeight));
    await page.screenshot({ path: process.env.SCREENSHOT });
  }
  await page.keyboard.press("Escape");
  assert.deepEqual(await texts(".marked"), []);
});
