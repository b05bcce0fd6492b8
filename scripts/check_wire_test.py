#!/usr/bin/env python3
"""Show that check_wire.py passes a good body of each API, and names the fault in each bad one."""

import copy
import functools
import sys

from check_wire import check

DROP = object()


def edited(body, edits):
    """edits: {"a.0.b": value}. DROP deletes; a last step such as "+2" inserts before index 2."""
    body = copy.deepcopy(body)
    for path, value in edits.items():
        *steps, last = [int(s) if s.isdigit() else s for s in path.split(".")]
        node = functools.reduce(lambda n, s: n[s], steps, body)
        if value is DROP:
            del node[last]
        elif str(last).startswith("+"):
            node.insert(int(last), copy.deepcopy(value))
        else:
            node[last] = copy.deepcopy(value)
    return body


def cases():
    """{provider: (good body, [(edits, expected "path: start of message" or None for a clean pass, options?)])}"""
    date, schema = "Current date: 2027-01-02 (Saturday)", {"type": "object", "properties": {}}
    m5, h1 = {"type": "ephemeral"}, {"type": "ephemeral", "ttl": "1h"}
    bp, cp, cp1h = {"mode": "explicit"}, {"cachePoint": {"type": "default"}}, {"cachePoint": {"type": "default", "ttl": "1h"}}
    user, said, beta, compat = {"role": "user", "content": "u"}, {"role": "assistant", "content": "a"}, {"beta": True}, {"compat": True}
    nova, llama = {"model": "us.amazon.nova-pro-v1:0"}, {"model": "meta.llama3-3-70b-instruct-v1:0"}

    def text(t, kind="text", **more):
        return {"type": kind, "text": t, **more}
    return {
        "anthropic": ({
            "model": "claude-opus-5-5", "max_tokens": 64,
            "tools": [{"name": "f", "input_schema": {**schema, "additionalProperties": False}, "cache_control": h1}],
            "system": [text("Be brief.", cache_control=h1)],
            "messages": [
                {"role": "user", "content": [text("Hi", cache_control=m5)]},
                {"role": "assistant", "content": [{"type": "thinking", "thinking": "", "signature": "c2ln"},
                                                  {"type": "tool_use", "id": "toolu_1", "name": "f", "input": {}}]},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": [text("ok")]}, text("more")]},
                {"role": "system", "content": [text(date, cache_control=m5)]}]}, [
            ({"stream": True, "diagnostics": {"previous_message_id": None}}, None),
            ({"messages.+4": said, "messages.+5": user, "messages.+6": user}, None),
            ({"messages.3.content": date, "cache_control": m5}, None),
            ({"messages.3.content": date, "messages.3.clear_at": "next_user_message"}, None, beta),
            ({"model": "claude-haiku-4-5", "messages.3": said}, None),
            ({"messages.3.clear_at": "next_user_message"}, "$.messages[3].clear_at: Extra"),
            ({"messages.3.clear_at": "next_user_message"}, "$.messages[3]: a turn-scoped", beta),
            ({"model": "claude-haiku-4-5", "messages.3": DROP, "temperature": 0, "messages.1.content.+1": text(" ")}, None),
            ({"temperature": 0}, "$.temperature: Extra"),
            ({"messages.1.content.1.caller": {"type": "code_execution_20260120", "tool_id": "s"}, "messages.0.content": "Hi",
              "messages.2.content.0.cache_control": m5}, "$.messages[2].content[0].cache_control: a programmatic"),
            ({"messages.3.content.+1": {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": {"name": "g", "input_schema": schema, "cache_control": m5}}}},
             "$.messages[3].content[1].tool.definition.cache_control: at most 4", beta),
            ({"max_tokens": DROP}, "$.max_tokens: Field required"),
            ({"max_tokens": "64"}, "$.max_tokens: Input"),
            ({"workspace_id": "w"}, "$.workspace_id: an SDK"),
            ({"messages.2.content.0.content.0.typo": 1}, "$.messages[2].content[0].content[0].typo: Extra"),
            ({"messages.0.content.0.type": "input_text"}, "$.messages[0].content[0].type: not a value"),
            ({"system.0.cache_control.ttl": "2h"}, "$.system[0].cache_control.ttl: Input"),
            ({"messages.1.content.0.cache_control": m5}, "$.messages[1].content[0].cache_control: Extra"),
            ({"messages.2.content.0.content.0.cache_control": m5}, "$.messages[2].content[0].content[0].cache_control: belongs"),
            ({"messages.2.content.1.cache_control": m5}, "$.messages[3].content[0].cache_control: at most 4"),
            ({"cache_control": m5}, "$.cache_control: at most 4"),
            ({"cache_control": h1}, "$.cache_control: TTL differs"),
            ({"tools.0.cache_control": m5}, "$.system[0].cache_control: a 1h"),
            ({"messages.2.content.1.text": " \n"}, "$.messages[2].content[1]: text may not"),
            ({"messages.0.content": []}, "$.messages[0].content: may not"),
            ({"messages.2.content.+0": text(date)}, "$.messages[2].content[1]: tool_result blocks must"),
            ({"messages.2.content.0": DROP}, "$.messages[1].content[1]: tool call"),
            ({"messages.2.content.0.tool_use_id": "x"}, "$.messages[2].content[0].tool_use_id: answers no"),
            ({"messages.1.content.1.id": "f:0"}, "$.messages[1].content[1].id: must match"),
            ({"messages.+0": {"role": "system", "content": date}}, "$.messages[0]: a system message must directly"),
            ({"messages.+2": {"role": "system", "content": date}}, "$.messages[2]: a system message must directly"),
            ({"messages.+4": user}, "$.messages[3]: a system message must be last"),
            ({"model": "claude-haiku-4-5"}, "$.messages[3].role: claude"),
            ({"messages.+4": said}, "$.messages[4]: ends with")]),
        "openai-chat": ({
            "model": "gpt-6.1-sol", "prompt_cache_key": "k",
            "tools": [{"type": "function", "function": {"name": "f", "parameters": schema}}],
            "messages": [
                {"role": "developer", "content": [text("Be brief.", prompt_cache_breakpoint=bp)]},
                {"role": "user", "content": [text(date), text("Hi")]},
                {"role": "assistant", "content": None,
                 "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "f", "arguments": "{}"}}]},
                {"role": "tool", "tool_call_id": "c1", "content": "ok"}]}, [
            ({"messages.+4": {"role": "developer", "content": date}, "stream": True}, None),
            ({"messages.1.content.1.cache_control": m5, "messages.2.reasoning_content": ""}, None, compat),
            ({"tool_choice": "any", "top_k": 1, "messages.2.prefix": False, "messages.2.tool_calls.0.index": 0}, None, compat),
            ({"tool_choice": "any"}, "$.tool_choice: Input"),
            ({"typo": 1}, "$.typo: Extra", compat),
            ({"messages.1.content.1.cache_control": m5}, "$.messages[1].content[1].cache_control: Extra"),
            ({"messages.1.content.1.cache_control": {"type": "x"}}, "$.messages[1].content[1].cache_control: must", compat),
            ({"messages.2.tool_calls.0.function.arguments": {}}, "$.messages[2].tool_calls[0].function.arguments: Input"),
            ({"prompt_cache_options": {"ttl": "12h"}}, "$.prompt_cache_options.ttl: Input"),
            ({"messages.+3": user}, "$.messages[2].tool_calls[0]: tool call"),
            ({"messages.2": said}, "$.messages[3].tool_call_id: answers no"),
            ({"messages.2.tool_calls": []}, "$.messages[2].tool_calls: may not"),
            ({"messages.2.tool_calls": DROP}, "$.messages[2].content: required"),
            ({"tools.0.function.name": "a.b"}, "$.tools[0].function.name: must match"),
            ({"prompt_cache_key": "k" * 65}, "$.prompt_cache_key: at most"),
            ({"model": "gpt-5.5"}, "$.messages[0].content[0].prompt_cache_breakpoint: needs")]),
        "openai-responses": ({
            "model": "gpt-5.6-sol", "store": False, "prompt_cache_options": {"mode": "implicit", "ttl": "12h"},
            "tools": [{"type": "function", "name": "f", "parameters": schema, "strict": False}],
            "input": [
                {"role": "developer", "content": [text("Be brief.", "input_text", prompt_cache_breakpoint=bp)]}, user,
                {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "x"},
                {"type": "function_call", "call_id": "c1", "name": "f", "arguments": "{}"},
                {"type": "function_call_output", "call_id": "c1", "output": "ok"}, said, user]}, [
            ({"input.1.content": [text("u", "input_text", prompt_cache_breakpoint=bp)] * 6}, None),
            ({"input.3": DROP, "input.2": DROP, "previous_response_id": "resp_1"}, None),
            ({"input.0.content.0.type": "text"}, "$.input[0].content[0].type: not a value"),
            ({"input.3.typo": 1}, "$.input[3].typo: Extra"),
            ({"tools.0.strict": DROP, "input.2.id": DROP, "input.5.content": [text("a", "output_text")]}, None),
            ({"tools.0.strict": "yes"}, "$.tools[0].strict: Input"),
            ({"input.5.content": [text("a", "input_text")]}, "$.input[5].content[0].type: assistant"),
            ({"input.+3": user}, "$.input[2]: a reasoning item"),
            ({"input.4": DROP}, "$.input[3]: tool call"),
            ({"input.4.call_id": "x"}, "$.input[4].call_id: answers no"),
            ({"input.3.call_id": "c" * 65}, "$.input[3].call_id: must be"),
            ({"model": "gpt-4o"}, "$.prompt_cache_options: needs")]),
        "bedrock": ({
            "toolConfig": {"tools": [{"toolSpec": {"name": "f", "inputSchema": {"json": schema}}}, cp1h]},
            "system": [{"text": "Be brief."}, cp1h],
            "messages": [
                {"role": "user", "content": [{"text": "Hi"}, cp]},
                {"role": "assistant", "content": [{"reasoningContent": {"reasoningText": {"text": "", "signature": "s"}}},
                                                  {"toolUse": {"toolUseId": "t1", "name": "f", "input": {}}}]},
                {"role": "user", "content": [{"toolResult": {"toolUseId": "t1", "content": [{"text": "ok"}]}}, {"text": date}, cp]}]}, [
            ({"modelId": "us.anthropic.claude-opus-5-5"}, None),
            ({"toolConfig.tools.1": DROP, "system.1": cp, "messages.2.content.2": DROP}, None, nova),
            ({"typo": 1}, "$.typo: Unknown"),
            ({"system.0.cachePoint": cp["cachePoint"]}, "$.system[0]: Invalid number"),
            ({"messages.0.content.0": None}, "$.messages[0].content[0]: "),
            ({"system.1": {"cachePoint": {"type": "ephemeral"}}}, "$.system[1].cachePoint.type: must be one"),
            ({"messages.2.content.0.toolResult.content.+1": cp}, "$.messages[2].content[0].toolResult.content[1].cachePoint: Unknown"),
            ({"messages.1.content.1.toolUse.toolUseId": "t" * 65}, "$.messages[1].content[1].toolUse.toolUseId: exceeds"),
            ({"messages.1.content.1.toolUse.name": "a b"}, "$.messages[1].content[1].toolUse.name: must match"),
            ({"messages.1.content.+2": cp}, "$.messages[2].content[2]: at most 4"),
            ({"messages.2.content.2": cp1h}, "$.messages[2].content[2]: a 1h"),
            ({"system.0": DROP}, "$.system[0]: a cachePoint must follow"),
            ({"messages.1.content.+1": cp}, "$.messages[1].content[1]: a cachePoint must follow"),
            ({"messages.0.content.0.text": " "}, "$.messages[0].content[0].text: may not"),
            ({"messages.0": DROP}, "$.messages[0]: most models"),
            ({"messages.+3": {"role": "system", "content": [{"text": date}]}}, "$.messages[3].role: in the SDK"),
            ({"messages.2.content.+0": {"text": date}}, "$.messages[2].content[1]: toolResult blocks"),
            ({"messages.2.content.0": DROP}, "$.messages[1].content[1]: tool call"),
            ({"toolConfig": DROP}, "$.messages[1].content[1]: toolUse and"),
            ({}, "$.toolConfig.tools[1]: Nova rejects", nova),
            ({}, "$.messages[2].content[2]: Nova rejects", nova),
            ({}, "$.system[1]: meta.llama", llama),
            ({}, "$.messages[2].content[1]: meta.llama", llama)]),
        "gemini": ({
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "tools": [{"functionDeclarations": [{"name": "f", "parametersJsonSchema": schema}]}],
            "generationConfig": {"maxOutputTokens": 64, "thinkingConfig": {"thinkingLevel": "low"}},
            "contents": [
                {"role": "user", "parts": [{"text": date}, {"text": "Hi"}]},
                {"role": "model", "parts": [{"functionCall": {"id": "1", "name": "f", "args": {}}, "thoughtSignature": "c2ln+/8="},
                                            {"functionCall": {"id": "2", "name": "f", "args": {}}}]},
                {"role": "user", "parts": [{"functionResponse": {"id": i, "name": "f", "response": {"output": "ok"}}} for i in "12"]}]}, [
            ({"contents.1.parts.0.thoughtSignature": "skip_thought_signature_validator"}, None),
            ({"contents.1.parts.0.thoughtSignature": DROP}, None, {"model": "gemini-2.5-pro"}),
            ({"contents.1.parts.0.thoughtSignature": DROP, "contents.+3": {"role": "model", "parts": [{"text": "a"}]},
              "contents.+4": {"role": "user", "parts": [{"text": "u"}]}}, None),
            ({"contents.0.parts.0.cache_control": m5}, "$.contents[0].parts[0].cache_control: Extra"),
            ({"systemInstruction": "Be brief."}, "$.systemInstruction: Input"),
            ({"generationConfig.thinkingConfig.thinkingLevel": "huge"}, "$.generationConfig.thinkingConfig.thinkingLevel: "),
            ({"generationConfig.thinkingConfig.thinkingLevel": 1}, "$: an enum"),
            ({"contents.0.role": "system"}, "$.contents[0].role: must be"),
            ({"contents.0.parts.0.text": ""}, "$.contents[0].parts[0]: a part needs"),
            ({"contents.1.parts.0.thoughtSignature": "not base64!"}, "$.contents[1].parts[0].thoughtSignature: "),
            ({"contents.1.parts.0.thoughtSignature": DROP}, "$.contents[1].parts[0].thoughtSignature: required"),
            ({"contents.2.parts.1": DROP}, "$.contents[1].parts[1]: call"),
            ({"contents.2.parts.1.functionResponse.id": DROP}, "$.contents[2].parts[1].functionResponse: matches no"),
            ({"contents.2.parts.0.functionResponse.response": "ok"}, "$.contents[2].parts[0].functionResponse.response: Input"),
            ({"contents.2.parts.+2": {"text": date}}, "warning $.contents[2].parts: other parts"),
            ({"contents.+3": {"role": "model", "parts": [{"text": "a"}]}}, "$.contents[3]: a request may not end"),
            ({"cachedContent": "cachedContents/x"}, "$.systemInstruction: belongs")]),
        "gemini-interactions": ({
            "model": "gemini-3.5-flash", "system_instruction": "Be brief.",
            "tools": [{"type": "function", "name": "f", "parameters": schema}],
            "input": [
                {"type": "user_input", "content": [text(date), text("Hi")]},
                {"type": "thought", "signature": "c2ln"},
                {"type": "function_call", "id": "c1", "name": "f", "arguments": {}},
                {"type": "function_result", "call_id": "c1", "result": "ok"},
                {"type": "system_input", "content": [text("Be kind.")]}]}, [
            ({"input": "Hi"}, None),
            ({"input.2": DROP, "previous_interaction_id": "v1"}, None),
            ({"typo": 1}, "$.typo: Extra"),
            ({"system_instruction": [text("Be brief.")]}, "$.system_instruction: Input"),
            ({"input.0.content": "Hi"}, "$.input"),
            ({"input.0.type": "user"}, "$.input[0].type: not a value"),
            ({"input.0.content.0.cache_control": m5}, "$.input[0].content[0].cache_control: Extra"),
            ({"input.3.call_id": "x"}, "$.input[3].call_id: answers no"),
            ({"input.3": DROP}, "$.input[2]: tool call")]),
    }


def self_test():
    def no_network(event, _):
        if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
            raise RuntimeError(f"the checker must stay offline: {event}")
    sys.addaudithook(no_network)
    failed = 0
    for provider, (good, variants) in cases().items():
        variants = [({}, None)] + variants
        for edits, want, *options in variants:
            r = check(provider, edited(good, edits), **(options[0] if options else {}))
            got = [f"{p}: {m}" for p, m in r.errors] + [f"warning {p}: {m}" for p, m in r.warnings]
            if not (any(g.startswith(want) for g in got) if want else not got):
                failed += 1
                print(f"FAIL {provider} {list(edits)}: wanted {want}, got {got}")
        bad = sum(v[1] is not None for v in variants)
        print(f"{provider}: {len(variants) - bad} good and {bad} bad bodies")
    print(f"self-test: {failed} FAILED" if failed else "self-test: ok")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(self_test())
