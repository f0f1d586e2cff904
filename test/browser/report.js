// Runs inside the page of test/analysis/report.s, and leaves its verdict in the title.
(async () => {
  const one = (selector) => document.querySelector(selector);
  const names = () => [...document.querySelectorAll("#kernel-rows a")].map((link) => link.textContent);
  const expect = (what, found, wanted) => {
    if (JSON.stringify(found) !== JSON.stringify(wanted)) throw new Error(`${what}: ${JSON.stringify(found)}`);
  };
  const click = (target, position) =>
    new Promise((done) => {
      addEventListener("hashchange", done, { once: true });
      target.dispatchEvent(new MouseEvent("click", { bubbles: true, ...position }));
    });
  const type = (text) => {
    one("#search").value = text;
    one("#search").dispatchEvent(new Event("input"));
  };
  const chosen = () => one("#code .chosen").textContent.match(/[sv]_.*/)[0];
  const hostile = "\x3c/script>\x3cimg src=x onerror=alert(1)>";

  expect("the worst first", names(), ["hungry", hostile, "modest"]);
  one("#by-name").click();
  expect("by name", names(), [hostile, "hungry", "modest"]);
  one("#by-vgprs").click();
  one("#by-vgprs").click();
  expect("by VGPRs, rising", names(), ["modest", hostile, "hungry"]);

  type("SCRIPT gfx900");
  expect("search", [names(), one("#count").textContent], [[hostile], "1 of 3 kernels"]);
  await click(one("#kernel-rows a"));
  expect("the name stays text", [one("#name").textContent, document.images.length], [hostile, 0]);

  type("hun");
  await click(one("#kernel-rows a"));
  await click(one("#graph .block:last-of-type"));
  expect("a block", chosen(), "v_mov_b32_e32 v1, 0");
  await click(one("#peaks .vgprs"));
  expect("the peak", chosen(), "v_add_u32_e32 v2, v0, v1");
  expect("its source", one("#code .chosen").previousSibling.textContent.endsWith("// the peak"), true);
  await click(one("#findings a"));
  expect("a finding", chosen(), "v_mov_b32_e32 v250, v2");
  await click(one("#plot"), { clientX: one("#plot").getBoundingClientRect().left + 1 });
  expect("the plot", chosen(), "s_cbranch_scc0 .L0");
  return "passed";
})().catch(String).then((verdict) => (document.title = verdict));
