;; A task adds a request of its own to the manual buffer, which lasts through a reset until it is removed.
(clear-all)
(defun wave (module spec)
  (declare (ignore module))
  (format t "~a waves ~a~%" (mp-time-ms) (spec-slot-value (first (chunk-spec-slot-spec spec 'hand)))))
(print (extend-manual-requests (wave hand) wave))
(print (extend-manual-requests (punch hand) wave))

(define-model greeter
  (p greet ?manual> - last-command wave ==> +manual> isa wave hand left))

(run 1)
(reset)
(pprint-chunks wave)
(print (remove-manual-request wave))
(run 1)
