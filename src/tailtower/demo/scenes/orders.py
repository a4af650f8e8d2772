"""Is switched to bypass in mid-run, and runs on. In Chinese."""

import itertools

from tailtower.demo.colours import bold, green, red
from tailtower.demo.desk import Desk
from tailtower.demo.dsh_log import FULL_ACCESS, DshLog
from tailtower.demo.projects.others import ORDER_SERVICE
from tailtower.demo.stage import LONG_THINK, Scene, Stage

EXPORT = "internal/export/orders.go"
LOAD_ALL = """\
	orders, err := s.store.AllOrders(ctx, shopID)
	if err != nil {
		return err
	}
	for _, order := range orders {"""
STREAM = """\
	// 按游标分批读取，内存占用与订单总数无关。
	for order, err := range s.store.Orders(ctx, shopID, batchSize) {
		if err != nil {
			return err
		}"""
SOURCE = f"""\
package export

import (
	"context"
	"encoding/csv"
	"io"
)

const batchSize = 2000

// WriteCSV 把一家店铺的全部订单写成 CSV。
func (s *Service) WriteCSV(ctx context.Context, shopID int64, w io.Writer) error {{
	out := csv.NewWriter(w)
{LOAD_ALL}
		out.Write(order.Row())
	}}
	return out.Error()
}}
"""
TODOS = ["复现内存暴涨", "改成按游标分批导出", "跑通单元测试", "用一百万条订单压测"]
SUMMARY = """\
导出已改成流式，**峰值内存从 2.1 GB 降到 38 MB**。

| 一百万条订单 | 修改前 | 修改后 |
|---|--:|--:|
| 峰值内存 | 2.1 GB | 38 MB |
| 首字节时间 | 11.8 秒 | 0.06 秒 |
| 总耗时 | 14.2 秒 | 9.7 秒 |

顺带修了一个旧问题：结尾漏了 `out.Flush()`，文件的最后几行会丢失。"""


def scene(stage: Stage) -> Scene:
    folder = stage.workspace("order-service", "feat/stream-export")
    log = stage.enter(DshLog(stage.home, folder, model="deepseek-v4-pro", at=stage.now)).attach()
    log.context = 148_000
    for round_number in itertools.count():
        desk = Desk(log, ORDER_SERVICE | {EXPORT: SOURCE})
        log.prompt("大店铺导出订单时服务会 OOM。改成流式导出，再用一百万条订单压测一下。")
        log.title("订单导出改为流式")
        yield from desk.think("先看导出的实现，再用压测确认内存花在哪里。")
        log.todos(TODOS, 0)
        yield from desk.read(EXPORT)
        log.say("`AllOrders` 会把全部订单一次读进内存。我先起一个本地数据库来复现。")
        call = log.run("docker compose up -d postgres", "启动本地数据库")
        if not round_number:
            log.ask_permission(call, "需要访问 Docker。")
            yield 6
            log.approve(call)
            log.set_mode(FULL_ACCESS)
        yield 3
        log.result(call, f" {green('✔')} Container order-service-postgres-1  Started")
        yield 2
        yield from _benchmark(desk, 14.2, 11_800, 2148)
        log.todos(TODOS, 1)
        yield from desk.think("峰值 2.1 GB，而容器上限是 2 GB。OFFSET 分页越往后越慢，应该用主键做游标。")
        yield LONG_THINK
        yield from desk.edit(EXPORT, LOAD_ALL, STREAM)
        log.todos(TODOS, 2)
        failure = (
            f"{red('--- FAIL: TestWriteCSV (0.31s)')}\n    orders_test.go:48: got 4987 rows, want 5000\n{red('FAIL')}"
        )
        yield from desk.run("go test ./internal/export/...", "运行导出模块的测试", failure, 6, exit_code=1)
        yield from desk.think("少了最后 13 行。csv.Writer 带缓冲，返回前没有 Flush。")
        yield from desk.edit(EXPORT, "\treturn out.Error()", "\tout.Flush()\n\treturn out.Error()")
        success = f"{green('ok')}  \torder-service/internal/export\t0.412s"
        yield from desk.run("go test ./internal/export/...", "运行导出模块的测试", success, 6)
        log.todos(TODOS, 3)
        yield from _benchmark(desk, 9.7, 60, 38)
        log.todos(TODOS, 4)
        yield from desk.answer(SUMMARY)
        yield 12
        if log.context > 600_000:
            log.compact()


def _benchmark(desk: Desk, seconds: float, first_byte: int, megabytes: int) -> Scene:
    figures = f"{seconds} s/op\t{first_byte} ms/first-byte\t{bold(megabytes)} MB/peak"
    output = f"BenchmarkExport/1000000-8\t1\t{figures}\n{green('PASS')}"
    yield from desk.run("go test -bench Export -benchtime 1x ./internal/export", "压测导出", output, seconds + 8)
