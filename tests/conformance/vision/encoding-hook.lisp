;; :visual-encoding-hook can set the time of a shift or leave it open, and monitors follow attention.
(clear-all)
(defvar *shifts* 0)
(defun how-long (from to location scale)
  (model-output "from ~a to ~a scale ~a at ~a" from to scale (chunk-to-visual-position location))
  (case (incf *shifts*)
    (1 0.3)
    (2 (schedule-event-relative 0.1 'schedule-encoding-complete :params (list 0.02) :output nil) t)))
(defun moved (model place) (model-output "~a looks at ~a" model place))
(defun cleared () (model-output "cleared"))
(add-act-r-command "moved" 'moved)
(add-act-r-command "cleared" 'cleared)
(monitor-act-r-command "update-attended-loc" "moved")
(monitor-act-r-command "visual-clear" "cleared")

(define-model reader
  (sgp :seed (3 0) :trace-detail high :visual-encoding-hook how-long)
  (p look =visual-location> ?visual> state free ==> +visual> cmd move-attention screen-pos =visual-location)
  (p next =visual> ?visual> state free ==> +visual-location> :attended nil screen-x lowest)
  (p done ?visual-location> buffer failure ==> -visual-location> +visual> isa clear))

(add-visicon-features '(screen-x 10 screen-y 5) '(screen-x 90 screen-y 5) '(screen-x 170 screen-y 5 distance 800))
(run 3)
