;; Neighbouring reaches share a direction or not by their hundredths, so each key's time depends on the one before.
(clear-all)
(define-model typist
  (sgp :v nil)
  (install-device '("motor" "keyboard")))

(add-act-r-command "show-key" (lambda (model key) (declare (ignore model)) (format t "~a ~a~%" (mp-time-ms) key)))
(monitor-act-r-command "output-key" "show-key")

(defun type-keys (keys)
  (dolist (key keys)
    (module-request 'manual (define-chunk-spec-fct (list 'cmd 'press-key 'key key)))
    (run 2)))

(type-keys '("`" 1 2 3 4 5 6 7 8 9 0 "-" "=" delete tab q w e r "t" g b v y u n m h p "[" quote "]" backslash return
             slash right-shift right-command right-option right-control a caps-lock shift z control option command
             s d f j k l ";" "," dot "SPACE" f1 home))
(reset)
(start-hand-at-keypad)
(type-keys '(clear keypad-equal keypad-divide keypad-times keypad-7 keypad-8 keypad-9 keypad-minus keypad-4 keypad-5
             keypad-6 keypad-plus keypad-1 keypad-2 keypad-3 keypad-enter keypad-0 keypad-dot))
