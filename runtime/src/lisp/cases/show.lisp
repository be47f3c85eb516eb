;;; Prints the values of one case on one line. Each `NAME.out` is what SBCL 2.2.9 prints for the lines of `NAME.lisp`.
(defun show-case (text)
  (let ((values (handler-case (multiple-value-list (eval (read-from-string text))) (error () '(:error))))
        (*print-right-margin* 10000))
    (format t "~{~a~^ ; ~}~%" (mapcar (lambda (value) (substitute #\$ #\Newline (prin1-to-string value))) values))))
